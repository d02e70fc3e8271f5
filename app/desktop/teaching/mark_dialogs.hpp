#pragma once

#include "app/desktop/lab_link.hpp"
#include "core/lab/coursework/records.hpp"

#include <QCoreApplication>

class QWidget;

namespace warproom::desktop {

/// What an instructor does about the students of one release.
class MarkDialogs {
    Q_DECLARE_TR_FUNCTIONS(MarkDialogs)

public:
    MarkDialogs(LabLink& link, Release release, QWidget* parent)
        : link_(link), release_(std::move(release)), parent_(parent) {}

    /// Their attempts, each with its files and results.
    void open(const MarkRow& student, std::optional<SubmissionId> attempt) const;
    void extend(const std::vector<MarkRow>& students) const;
    void override_mark(const MarkRow& student) const;
    /// With no students, everybody.
    void remark(const std::vector<MarkRow>& students) const;
    void export_marks() const;

private:
    LabLink& link_;
    Release release_;
    QWidget* parent_;
};

} // namespace warproom::desktop
