#include "app/desktop/demos/demos_page.hpp"

#include "app/desktop/demos/demo_run.hpp"
#include "app/desktop/demos/kernels_tab.hpp"
#include "app/desktop/demos/psystem/psystem_tab.hpp"
#include "app/desktop/demos/random_tab.hpp"

#include <QStackedLayout>
#include <QTabBar>

namespace warproom::desktop {
namespace {

struct TabEntry {
    const char* title;
    const char* program; ///< the tab is offered only if this is installed
    QWidget* (*make)(LabLink&);
};

template <class Tab>
QWidget* make(LabLink& link) {
    return new Tab(link);
}

/// From left to right.
std::vector<TabEntry> offered_tabs() {
    std::vector<TabEntry> tabs{
        {QT_TRANSLATE_NOOP("Demos", "Random numbers"), "random-numbers", make<RandomTab>},
        {QT_TRANSLATE_NOOP("Demos", "P systems"), "psystem", make<PsystemTab>},
        {QT_TRANSLATE_NOOP("Demos", "Sort and multiply"), "kernels-cuda", make<KernelsTab>},
    };
    std::erase_if(tabs, [](const TabEntry& tab) { return !DemoRun::is_installed(tab.program); });
    return tabs;
}

} // namespace

DemosPage::DemosPage(LabLink& link)
    : Page(link, tr("Demos"),
           tr("What runs on your device in the lab is queued and recorded like any run.")) {
    auto* bar = new QTabBar;
    bar->setObjectName("demo_tabs");
    bar->setAccessibleName(tr("Demos"));
    bar->setDrawBase(false);
    bar->setUsesScrollButtons(false);
    actions().addWidget(bar, 0, Qt::AlignVCenter);
    auto* stack = new QStackedLayout;
    body().addLayout(stack, 1);
    for (const TabEntry& tab : offered_tabs()) {
        bar->addTab(QCoreApplication::translate("Demos", tab.title));
        stack->addWidget(tab.make(link));
    }
    connect(bar, &QTabBar::currentChanged, stack, &QStackedLayout::setCurrentIndex);
}

bool DemosPage::has_tabs() {
    return !offered_tabs().empty();
}

} // namespace warproom::desktop
