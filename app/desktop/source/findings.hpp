#pragma once

#include <QListWidget>

namespace warproom::desktop {

/// What a compiler or `run --check` said about one line.
struct Finding {
    enum class Kind { error, warning, advice, note };

    Kind kind = Kind::error;
    QString file; ///< as it was printed
    int line = 0;
    QString title;
    QString explanation;
};

/// Reads the forms of clang, gcc, nvcc, compute-sanitizer and the CPU device's checker. Each is given once.
std::vector<Finding> read_findings(const QString& output);

/// Takes no room while it is empty.
class FindingList : public QListWidget {
    Q_OBJECT

public:
    FindingList();

    void show_findings(const QString& output);
    bool has_errors() const;

signals:
    void chosen(const warproom::desktop::Finding& finding);

private:
    std::vector<Finding> findings_;
};

} // namespace warproom::desktop
