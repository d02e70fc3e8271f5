#include "app/desktop/pages/run_page.hpp"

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
    QPushButton* start = make_button(tr("Run"), "run", "hero", "play");
    start->setToolTip(tr("Ctrl+R"));

    card->body().addWidget(list_, 1);
    card->body().addWidget(description);
    card->body().addLayout(make_field(tr("Device"), device_));
    card->body().addLayout(make_field(tr("Arguments"), arguments_));
    card->body().addWidget(exclusive_);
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
    panel_->start({programs_.at(list_->currentRow()).file, choices.at(device_->currentIndex()),
                   QProcess::splitCommand(arguments_->text()), exclusive_->isChecked()});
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
