#pragma once

#include <QCoreApplication>
#include <QJsonObject>
#include <QWidget>

namespace warproom::desktop {

/// Shows one run of a demo of the program random-numbers, as its reports come in.
class RandomView : public QWidget {
    Q_DECLARE_TR_FUNCTIONS(RandomView)

public:
    virtual void add(const QJsonObject& report) = 0;
};

/// For the demo of this name, as the program knows it.
RandomView* make_random_view(const QString& demo);

} // namespace warproom::desktop
