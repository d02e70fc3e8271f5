#pragma once

#include "app/desktop/pages/page.hpp"
#include "app/desktop/teaching/mark_dialogs.hpp"
#include "core/protocol/coursework/routes.hpp"

class QListWidget;

namespace warproom::desktop {

class GridCard;
class RecordModel;

/// How the class is doing on one release, live.
class ReleasePage : public Page {
    Q_OBJECT

public:
    ReleasePage(LabLink& link, const Release& release);

    void refresh() override;

signals:
    void left();

private:
    QWidget* make_errors_card();
    QWidget* make_tests_card();
    void make_grid();
    void show_grid(api::Grid grid);
    void show_errors();
    void show_tests();
    void choose_error(int row, bool opens);
    std::vector<MarkRow> rows_of(const std::vector<qlonglong>& ids) const;
    MarkDialogs dialogs() { return {link(), grid_.release, this}; }

    api::Grid grid_;
    bool is_asking_ = false;
    bool is_stale_ = false;
    QVBoxLayout* grid_place_ = make_column(0);
    GridCard* card_ = nullptr;
    QListWidget* errors_ = nullptr;
    QStackedLayout* errors_stack_ = nullptr;
    RecordModel* tests_ = nullptr;
};

/// Who it goes to, and its deadlines.
QString audience_of(const Release& release);
QString deadline_of(const api::Lab& lab, const Release& release);

} // namespace warproom::desktop
