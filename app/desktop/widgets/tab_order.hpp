#pragma once

class QWidget;

namespace warproom::desktop {

/// Moves the focus to the window's next or previous control, in the order of its layouts. Qt's own order is
/// that in which widgets were made, and it skips or circles where a page names its first control with
/// `setFocusProxy`.
bool move_focus(QWidget& window, bool forwards);

} // namespace warproom::desktop
