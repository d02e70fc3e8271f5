#pragma once

#include "app/desktop/widgets/dialog.hpp"
#include "core/protocol/upkeep/routes.hpp"

namespace warproom::desktop {

/// Each changes the lab through the link, which then emits `acted`.
class UpkeepDialogs {
    Q_DECLARE_TR_FUNCTIONS(UpkeepDialogs)

public:
    static void archive_term(LabLink& link, QWidget* parent);
    static void recall_student(LabLink& link, QWidget* parent);
    static void use_certificate(LabLink& link, QWidget* parent);
    static void use_directory(LabLink& link, const std::optional<DirectorySettings>& before, QWidget* parent);

private:
    static QLineEdit* add_file(Dialog& dialog, const QString& caption, const char* name, const QString& hint);
    /// Empty if no file is named. Throws Failure.
    static std::optional<std::string> read_named_file(const QLineEdit& field);
    static void confirm_archiving(LabLink& link, api::ArchiveTerm request, const api::TermEnding& ending,
                                  QWidget* parent);
};

} // namespace warproom::desktop
