#pragma once

#include "app/desktop/source/findings.hpp"
#include "app/desktop/wording.hpp"
#include "core/lab/judge.hpp"

class QLabel;
class QPlainTextEdit;

namespace warproom::desktop {

class RecordModel;
class RecordTable;

struct ShownTest {
    QString name;
    bool hidden = false;
    double worth = 0;
    TestResult result;
    QString errors; ///< what its run wrote on stderr
    QString expected;
    QString output;
    std::optional<Status> pending; ///< until it has a result
};

/// A program's tests, and why the chosen one failed: the expected line against the actual, and the findings.
class TestResults : public QWidget {
    Q_OBJECT

public:
    TestResults();

    /// The first failure is chosen, or else the test that runs. What the compiler refused is shown in place
    /// of the tests.
    void show_tests(std::vector<ShownTest> tests, const QString& compiler_errors);
    /// What a test that is still running has printed so far.
    void show_output(std::size_t test, const QString& output);

signals:
    void finding_chosen(const warproom::desktop::Finding& finding);

private:
    class DifferenceView;

    void show_chosen();
    void show_errors(const QString& errors);

    std::vector<ShownTest> tests_;
    RecordModel* model_;
    RecordTable* table_;
    QLabel* detail_;
    DifferenceView* difference_;
    FindingList* findings_;
    QPlainTextEdit* errors_;
};

} // namespace warproom::desktop
