#pragma once

#include "app/desktop/lab_link.hpp"
#include "core/protocol/coursework/routes.hpp"

#include <QWidget>

class QStackedLayout;

namespace warproom::desktop {

class Workspace;

/// The person's exercises, and in place of that list the one that is open. One that has been opened goes on
/// being saved.
class ExercisesPage : public QWidget {
    Q_OBJECT

public:
    explicit ExercisesPage(LabLink& link);

    /// Calls `then` once the hub has been offered all the work.
    void flush(const std::function<void()>& then);

protected:
    void showEvent(QShowEvent* /*event*/) override { refresh(); }

private:
    class List;

    void refresh();
    void show_exercises(api::MyExercises reply);
    void open(ReleaseId release);
    void go_to(QWidget* page);

    LabLink& link_;
    QStackedLayout* stack_;
    List* list_;
    std::vector<api::MyExercise> exercises_;
    std::map<ReleaseId, Workspace*> workspaces_;
    QTimer clock_;
};

} // namespace warproom::desktop
