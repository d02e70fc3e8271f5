#pragma once

#include <QSize>
#include <QStringList>

class QWidget;

namespace warproom::desktop {

/// What a 1366x768 screen leaves for a window, beside a panel and a title bar.
inline constexpr QSize small_screen{1366, 700};

/// What in this window would stop someone who has only a keyboard, a screen reader, or that screen. It
/// presses Tab all the way round.
QStringList find_obstacles(QWidget& window);

} // namespace warproom::desktop
