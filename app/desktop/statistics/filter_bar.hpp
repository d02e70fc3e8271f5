#pragma once

#include "app/desktop/lab_link.hpp"
#include "core/protocol/statistics/routes.hpp"

#include <QWidget>

class QComboBox;
class QPushButton;

namespace warproom::desktop {

/// The period and the other choices that all the statistics follow.
class FilterBar : public QWidget {
    Q_OBJECT

public:
    explicit FilterBar(LabLink& link);

    api::UseFilter filter() const;
    /// That period on the lab's clock, and the other choices.
    QString describe(Timestamp from, Timestamp to) const;

    /// Offers what the lab has now.
    void show_lab();
    void show_exercises(const std::vector<std::string>& exercises);
    void zoom(Timestamp from, Timestamp to);

signals:
    void changed();

private:
    using Choices = std::vector<std::pair<QString, QVariant>>;
    using Period = std::pair<Timestamp, Timestamp>;

    QComboBox* add_box(const char* name, const QString& title, const QString& all);
    void offer(QComboBox& box, Choices choices);
    void choose_period();
    void ask_for_dates();
    void show_period();
    QString period_words(Period period) const;

    LabLink& link_;
    QComboBox* period_;
    QComboBox* course_;
    QComboBox* person_;
    QComboBox* exercise_;
    QComboBox* pool_;
    QComboBox* machine_;
    QPushButton* zoom_back_;
    int preset_ = 0;
    std::vector<Period> zooms_; ///< the last is in force, rather than the preset
};

} // namespace warproom::desktop
