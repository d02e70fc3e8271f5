#pragma once

#include <QTextBrowser>

namespace warproom::desktop {

/// An exercise's Markdown, in the theme's type and colours. HTML is shown as it was typed, pictures come only
/// from the exercise's folder, and only links to the web open.
class BriefView : public QTextBrowser {
public:
    BriefView();

    void show_brief(const QString& markdown, const QString& folder);

protected:
    void changeEvent(QEvent* event) override;
    QVariant loadResource(int type, const QUrl& name) override;

private:
    void lay_out();

    QString markdown_;
    QString folder_;
};

} // namespace warproom::desktop
