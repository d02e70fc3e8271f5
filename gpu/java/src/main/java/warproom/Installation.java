package warproom;

import java.io.IOException;
import java.io.InputStream;
import java.net.URISyntaxException;
import java.nio.file.FileSystemNotFoundException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.CodeSource;

/** Finds what the jar needs beyond its classes. */
final class Installation {
    private static final String LIBRARY = "libwarproom-java.so";

    private static boolean isLoaded;

    private Installation() {}

    static synchronized void loadLibrary() {
        if (isLoaded) {
            return;
        }
        String platform = System.getProperty("os.name") + "-" + System.getProperty("os.arch");
        try (InputStream packed = Installation.class.getResourceAsStream(platform + "/" + LIBRARY)) {
            if (packed == null) {
                throw new WarproomException(WarproomException.Reason.UNAVAILABLE,
                    "This jar has no native library for " + platform + ". Warproom runs on Linux, on x86-64.",
                    null);
            }
            Path folder = Files.createTempDirectory("warproom").toAbsolutePath();
            Path file = folder.resolve(LIBRARY);
            try {
                Files.copy(packed, file);
                System.load(file.toString());
            } finally {
                Files.deleteIfExists(file);
                Files.delete(folder);
            }
        } catch (IOException | UnsatisfiedLinkError cause) {
            throw new WarproomException(WarproomException.Reason.UNAVAILABLE,
                "Warproom's native library could not be loaded (" + cause + "). It is unpacked into "
                    + System.getProperty("java.io.tmpdir") + ": with -Djava.io.tmpdir=FOLDER, name one that "
                    + "can be written to and allows programs.",
                cause);
        }
        isLoaded = true;
    }

    /** The one that is named, else that of the jar's own installation, else the one in PATH. */
    static String command() {
        String named = System.getenv("WARPROOM_COMMAND");
        if (named != null && !named.isEmpty()) {
            return named;
        }
        try {
            CodeSource source = Installation.class.getProtectionDomain().getCodeSource();
            Path folder = source == null ? null : Path.of(source.getLocation().toURI()).getParent();
            if (folder != null && folder.endsWith("share/warproom/java")) {
                Path beside = folder.resolve("../../../bin/warproom").normalize();
                return Files.isExecutable(beside) ? beside.toString() : "warproom";
            }
        } catch (URISyntaxException | IllegalArgumentException | FileSystemNotFoundException notAFile) {
            // A jar within another has no installation around it.
        }
        return "warproom";
    }

    /** The main class, jar or source file, and then the program's arguments if it has any. */
    static String[] program() {
        String line = System.getProperty("sun.java.command", "").replaceFirst("^jdk\\.compiler/\\S+ ", "");
        return (line.isBlank() ? "java" : line.strip()).split(" ", 2);
    }
}
