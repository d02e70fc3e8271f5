// The bundled course: two exercises, or all of them with WARPROOM_TEST_WHOLE_COURSE or on a GPU.

#include "../cli/expectations.hpp"
#include "core/home/installation.hpp"

using namespace warproom;

namespace {

bool is_on_gpu() {
    return qEnvironmentVariableIsSet("WARPROOM_TEST_ON_GPU");
}

bool is_whole() {
    return is_on_gpu() || qEnvironmentVariableIsSet("WARPROOM_TEST_WHOLE_COURSE");
}

Path bundled(const QString& id) {
    return shared_data_folder() / "exercises" / id.toStdString();
}

QStringList verdicts_of(const QJsonValue& report) {
    QStringList verdicts;
    for (const QJsonValue test : report["tests"].toArray()) {
        verdicts << test["verdict"].toString();
    }
    return verdicts;
}

} // namespace

class CourseTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() {
        if (is_on_gpu() && !std::filesystem::exists("/dev/nvidiactl")) {
            QSKIP("This machine has no NVIDIA GPU.");
        }
        lab_.emplace();
        lab_->add_node("server",
                       {"--device", is_on_gpu() ? "gpu" : "cpu", "--opencl", is_whole() ? "on" : "off"});
        lab_->assign(lab_->admin_person(), is_on_gpu() ? "server/gpu0" : "server/cpu");
        for (const QJsonValue listing : json_of(exercise({"list"}))["exercises"].toArray()) {
            ids_ << listing["id"].toString();
        }
        QCOMPARE(ids_.size(), 14);
    }

    void reference_passes_and_starter_does_not_data() { add_rows({"vector-add", "scan"}); }

    void reference_passes_and_starter_does_not() {
        QFETCH(const QString, id);
        const Captured verify = exercise({"verify", bundled(id)});
        EXPECT_EXIT(verify, 0, "");
        QVERIFY(!verdicts_of(json_of(verify)["starter"]).contains("compile_error"));
        QVERIFY(!is_on_gpu() || !verdicts_of(json_of(verify)["reference"]).contains("skipped"));
        for (const QJsonValue test : json_of(verify)["starter"]["tests"].toArray()) {
            QVERIFY2(!test["hidden"].toBool() || test["verdict"] != "passed",
                     "The starter earns hidden points.");
        }
    }

    void a_typical_mistake_fails_data() { add_rows({"vector-add", "scan"}); }

    void a_typical_mistake_fails() {
        QFETCH(const QString, id);
        const Captured check =
            exercise({"check", WRONG_SOLUTIONS "/" + id.toStdString(), "--against", bundled(id)});
        EXPECT_EXIT(check, 1, "");
        // A student must see it fail, and lose points by it.
        for (const bool hidden : {false, true}) {
            bool fails = false;
            for (const QJsonValue test : json_of(check)["tests"].toArray()) {
                fails = fails || (test["hidden"] == hidden &&
                                  (test["verdict"] == "wrong_output" || test["verdict"] == "ended_badly"));
            }
            QVERIFY2(fails, transcript(check).c_str());
        }
    }

    void reference_is_clean_under_check_data() { add_rows({"vector-add"}); }

    void reference_is_clean_under_check() {
        if (is_on_gpu()) {
            QSKIP("The check runs on the CPU device.");
        }
        QFETCH(const QString, id);
        if (!std::filesystem::exists(bundled(id) / "given/main.cu")) {
            QSKIP("The check watches only CUDA.");
        }
        const Captured check =
            exercise({"check", bundled(id) / "solution", "--against", bundled(id), "--explain"});
        EXPECT_EXIT(check, 0, "");
        QVERIFY2(mentions(check.output, "found no mistakes"), check.output.c_str());
    }

    void cleanupTestCase() { lab_.reset(); }

private:
    void add_rows(const QStringList& quick) const {
        QTest::addColumn<QString>("id");
        for (const QString& id : is_whole() ? ids_ : quick) {
            QTest::newRow(qPrintable(id)) << id;
        }
    }

    Captured exercise(std::vector<std::string> words) {
        words.insert(words.begin(), {"exercise", "--json"});
        return TestLab::warproom(lab_->admin_home(), words);
    }

    std::optional<TestLab> lab_;
    QStringList ids_;
};

QTEST_GUILESS_MAIN(CourseTest)
#include "course_test.moc"
