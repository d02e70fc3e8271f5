#pragma once

#include <QPlainTextEdit>

class QSyntaxHighlighter;

namespace warproom::desktop {

QFont code_font(double points);

/// CUDA source, coloured and with its lines numbered. Enter keeps the indent.
class CodeView : public QPlainTextEdit {
public:
    CodeView();

    /// Counted from 1.
    int line() const;
    /// Puts the cursor there, and marks it until the next edit.
    void go_to(int line);

protected:
    void changeEvent(QEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void fit_margin();
    void paint_margin();

    QWidget* margin_;
    QSyntaxHighlighter* highlighter_;
};

} // namespace warproom::desktop
