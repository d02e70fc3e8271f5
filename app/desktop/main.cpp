#include "app/desktop/main_window.hpp"

#include <QApplication>

#include <cstdio>

namespace {

constexpr const char* usage = "Usage: warproom desktop\n\n"
                              "Opens the Warproom window: the lab, its runs and its usage.\n";

bool has_display() {
    return !qEnvironmentVariableIsEmpty("DISPLAY") || !qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY") ||
           !qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM");
}

} // namespace

int main(int argc, char** argv) {
    if (argc > 1) {
        const std::string_view word = argv[1];
        if (word == "--help" || word == "-h" || word == "--version") {
            std::fputs(word == "--version" ? "warproom-desktop " WARPROOM_VERSION "\n" : usage, stdout);
            return 0;
        }
        std::fprintf(stderr, "warproom: desktop takes no argument such as '%s'.\n%s", argv[1], usage);
        return 2;
    }
    // Qt would abort, with advice about its plugins.
    if (!has_display()) {
        std::fputs(
            "warproom: There is no display to open the window on. Start it from a graphical desktop, or "
            "use 'warproom run' and 'warproom status' in this terminal.\n",
            stderr);
        return 1;
    }

    const QApplication application(argc, argv);
    QApplication::setApplicationName("Warproom");
    QApplication::setApplicationVersion(WARPROOM_VERSION);
    try {
        warproom::desktop::MainWindow window(warproom::Home::current());
        window.show();
        return QApplication::exec();
    } catch (const std::exception& error) {
        std::fprintf(stderr, "warproom: %s\n", error.what());
        return 1;
    }
}
