#include "app/desktop/pages/run_page.hpp"

#include "app/desktop/source/own_tools.hpp"
#include "app/desktop/source/source_pane.hpp"
#include "app/desktop/widgets/dialog.hpp"
#include "app/desktop/widgets/run_panel.hpp"

#include <QCheckBox>
#include <QComboBox>
#include <QDropEvent>
#include <QFileDialog>
#include <QLineEdit>
#include <QListWidget>
#include <QMimeData>
#include <QProcess>
#include <QShortcut>

namespace warproom::desktop {
namespace {

QString dragged_source(const QDropEvent& event) {
    const QString file = event.mimeData()->urls().value(0).toLocalFile();
    return file.endsWith(".cu") ? file : QString();
}

} // namespace

RunPage::RunPage(LabLink& link)
    : Page(link, tr("Run"), tr("Compile a CUDA program and run it on the lab, just as it is.")),
      list_(new QListWidget), device_(new QComboBox), arguments_(new QLineEdit),
      exclusive_(new QCheckBox(tr("Have the device to myself, for timing"))),
      explain_(new QCheckBox(tr("Explain mistakes, on the CPU device"))),
      panel_(new RunPanel(link, tr("Choose an example or a .cu file of your own, then press Run."))) {
    auto* columns = make_row(space::large);
    columns->addWidget(make_program_card());
    columns->addWidget(panel_, 1);
    body().addLayout(columns, 1);
    setAcceptDrops(true);
    setFocusProxy(list_);

    for (const Example& example : bundled_examples()) {
        add_program(example, "terminal");
    }
    list_->setCurrentRow(0);
    connect(panel_, &RunPanel::finding_chosen, this, &RunPage::show_line);
    connect(new QShortcut(QKeySequence::Open, this), &QShortcut::activated, this, &RunPage::choose_file);
    connect(new QShortcut(QKeySequence(tr("Ctrl+R")), this), &QShortcut::activated, this, &RunPage::run);
}

QWidget* RunPage::make_program_card() {
    auto* card = new Card(tr("Program"));
    card->setFixedWidth(330);
    card->header().addStrut(34);
    QPushButton* open = make_button(tr("Open a file…"), "open_file", "quiet", "folder");
    card->header().addWidget(open);

    list_->setObjectName("programs");
    list_->setAccessibleName(tr("Programs"));
    list_->setIconSize({18, 18});
    list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    QLabel* description = make_paragraph();
    description->setAlignment(Qt::AlignTop);
    description->setFixedHeight(4 * fontMetrics().lineSpacing());
    device_->setObjectName("device");
    device_->addItems({tr("Automatic: a GPU if there is one"), tr("GPU"), tr("CPU device")});
    arguments_->setObjectName("arguments");
    arguments_->setPlaceholderText(tr("None"));
    exclusive_->setObjectName("exclusive");
    exclusive_->setToolTip(tr("The run waits until nobody else is on the device."));
    explain_->setObjectName("explain");
    explain_->setToolTip(
        tr("Watches every access and barrier, as “warproom run --check” does. It is slower."));
    QPushButton* start = make_button(tr("Run"), "run", "hero", "play");
    start->setToolTip(tr("Ctrl+R"));

    card->body().addWidget(list_, 1);
    card->body().addWidget(description);
    card->body().addLayout(make_field(tr("Device"), device_));
    card->body().addLayout(make_field(tr("Arguments"), arguments_));
    card->body().addWidget(exclusive_);
    card->body().addWidget(explain_);
    card->body().addSpacing(space::tight);
    card->body().addWidget(start);

    connect(open, &QPushButton::clicked, this, &RunPage::choose_file);
    connect(start, &QPushButton::clicked, this, &RunPage::run);
    connect(arguments_, &QLineEdit::returnPressed, this, &RunPage::run);
    connect(panel_, &RunPanel::running_changed, start, &QWidget::setDisabled);
    connect(list_, &QListWidget::currentRowChanged, description, [this, description](int row) {
        description->setText(row >= 0 ? programs_.at(row).description : QString());
    });
    return card;
}

void RunPage::add_program(const Example& program, const QString& icon) {
    programs_.push_back(program);
    auto* item = new QListWidgetItem(themed_icon(icon), program.title, list_);
    item->setSizeHint({0, fontMetrics().height() + 20});
    item->setToolTip(plain_tooltip(program.file));
}

void RunPage::open_file(const QString& file) {
    const QFileInfo source(file);
    const auto row =
        std::ranges::find(programs_, source.absoluteFilePath(), &Example::file) - programs_.begin();
    if (row == list_->count()) {
        add_program({source.absoluteFilePath(), source.fileName(), tr("In %1").arg(source.absolutePath())},
                    "folder");
    }
    list_->setCurrentRow(static_cast<int>(row));
}

void RunPage::choose_file() {
    auto* dialog = new QFileDialog(this, tr("Open a CUDA program"), {}, tr("CUDA programs (*.cu)"));
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(QFileDialog::ExistingFile);
    connect(dialog, &QFileDialog::fileSelected, this, &RunPage::open_file);
    dialog->open();
}

void RunPage::run() {
    if (list_->currentRow() < 0) {
        choose_file();
        return;
    }
    constexpr std::array choices{DevicePreference::automatic, DevicePreference::gpu, DevicePreference::cpu};
    const QString& file = programs_.at(list_->currentRow()).file;
    if (!panel_->is_running()) {
        last_run_ = file;
    }
    panel_->start({file, choices.at(device_->currentIndex()), QProcess::splitCommand(arguments_->text()),
                   exclusive_->isChecked(), explain_->isChecked()});
}

void RunPage::show_line(const Finding& finding) {
    const QFileInfo source(last_run_);
    auto* dialog = new Dialog(source.fileName(), "source_dialog", this, 760);
    auto* pane = new SourcePane;
    pane->setFixedHeight(440);
    pane->show_folder(source.absolutePath(), {source.fileName()});
    dialog->body().addWidget(pane);
    QPushButton* edit = make_button(tr("Open in my editor"), "open_editor", "", "code");
    connect(edit, &QPushButton::clicked, this, [this, dialog, pane, source] {
        if (pane->save()) {
            dialog->accept();
            OwnTools(link().home(), this).open_editor({source.absolutePath(), pane->file(), pane->line()});
        }
    });
    dialog->buttons().addWidget(edit);
    dialog->add_close_button(tr("Close"));
    dialog->open();
    pane->go_to(finding);
}

void RunPage::dragEnterEvent(QDragEnterEvent* event) {
    event->setAccepted(!dragged_source(*event).isEmpty());
}

void RunPage::dropEvent(QDropEvent* event) {
    open_file(dragged_source(*event));
    event->setDropAction(Qt::CopyAction); // after a move, the file manager would delete the file
    event->accept();
}

} // namespace warproom::desktop
