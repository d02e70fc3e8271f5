#include "core/lab/language.hpp"

#include <QTest>

using namespace warproom;

class LanguageTest : public QObject {
    Q_OBJECT

private slots:
    void follows_from_sources_and_flags() {
        QCOMPARE(language_of({"main.c"}, {"-O2"}), Language::cuda);
        QCOMPARE(language_of({"main.c"}, {"-lOpenCL"}), Language::opencl);
        QCOMPARE(language_of({"main.cpp", "life.cl"}, {}), Language::opencl);
        QCOMPARE(language_of({"Main.java", "life.cl"}, {}), Language::java);
    }

    void a_program_that_uses_both_is_built_for_cuda() {
        QCOMPARE(language_of({"main.cpp", "add.cu"}, {"-lOpenCL"}), Language::cuda);
        QCOMPARE(language_of({"main.cpp"}, {"-lOpenCL", "-lcudart"}), Language::cuda);
    }

    void a_java_run_is_known_by_its_class() {
        QVERIFY(is_run_of("Main.java", "Main") && is_run_of("Main.java", "course.one.Main"));
        QVERIFY(is_run_of("Main.java", "Main.java") && is_run_of("main.cu", "main.cu"));
        QVERIFY(!is_run_of("main.cu", "main") && !is_run_of("Main.java", "NotMain"));
    }

    void a_clash_names_the_file_that_does_not_belong() {
        QVERIFY(!find_clash({"main.cpp", "add.cu", "old.c"}));
        QVERIFY(!find_clash({"Main.java", "life.cl", "More.java"}));
        QVERIFY(find_clash({"life.cl", "main.cpp"}).value().starts_with("'life.cl' holds kernels"));
        QVERIFY(find_clash({"Main.java", "old.c"}).value().starts_with("'old.c' cannot be"));
        QVERIFY(find_clash({"add.cu", "life.cl"}).value().starts_with("'add.cu' cannot be"));
    }
};

QTEST_GUILESS_MAIN(LanguageTest)
#include "language_test.moc"
