#include "app/desktop/source/own_tools.hpp"

#include "app/desktop/widgets/dialog.hpp"
#include "core/home/installation.hpp"

#include <QComboBox>
#include <QDesktopServices>
#include <QFile>
#include <QLineEdit>
#include <QProcess>
#include <QRegularExpression>
#include <QSettings>
#include <QStandardPaths>
#include <QUrl>

namespace warproom::desktop {
namespace {

struct Editor {
    const char* name;
    const char* command;
    bool needs_terminal = false;
};

constexpr std::array editors{
    Editor{"Visual Studio Code", "code %d --goto %f:%l"},
    Editor{"VSCodium", "codium %d --goto %f:%l"},
    Editor{"CLion", "clion %d --line %l %f"},
    Editor{"Qt Creator", "qtcreator -client %f:%l"},
    Editor{"Sublime Text", "subl %d %f:%l"},
    Editor{"Kate", "kate --line %l %f"},
    Editor{"Geany", "geany +%l %f"},
    Editor{"gedit", "gedit +%l %f"},
    Editor{"GNOME Text Editor", "gnome-text-editor %f"},
    Editor{"Mousepad", "mousepad %f"},
    Editor{"Pluma", "pluma +%l %f"},
    Editor{"Emacs", "emacs +%l %f"},
    Editor{"gVim", "gvim +%l %f"},
    Editor{"Neovim", "nvim +%l %f", true},
    Editor{"Vim", "vim +%l %f", true},
    Editor{"nano", "nano +%l %f", true},
};

/// Each with what comes before the command that it is to run.
constexpr std::array terminals{"x-terminal-emulator -e",
                               "gnome-terminal --",
                               "konsole -e",
                               "xfce4-terminal -x",
                               "mate-terminal -x",
                               "ptyxis --",
                               "kgx --",
                               "alacritty -e",
                               "kitty",
                               "foot",
                               "xterm -e"};

QString program_of(const QString& command) {
    return QProcess::splitCommand(command).value(0);
}

bool is_installed(const QString& command) {
    return !QStandardPaths::findExecutable(program_of(command)).isEmpty();
}

bool start(const QStringList& words, const QString& folder) {
    return !words.isEmpty() && QProcess::startDetached(words.front(), words.mid(1), folder);
}

} // namespace

QStringList OwnTools::editor_words(const QString& command, const Place& place) {
    static const QRegularExpression mark("%[dfl]");
    QStringList words = QProcess::splitCommand(command.contains(mark) ? command : command + " %f");
    for (QString& word : words) {
        // From the end, so that a name with such a mark in it stays as it is.
        for (qsizetype at = word.size(); at > 0 && (at = word.lastIndexOf(mark, at - 1)) >= 0;) {
            const QChar letter = word.at(at + 1);
            word.replace(at, 2,
                         letter == 'd'   ? place.folder
                         : letter == 'f' ? place.file
                                         : QString::number(place.line));
        }
    }
    return words;
}

void OwnTools::open_editor(const Place& place) const {
    const QString command = QSettings(settings_file(), QSettings::IniFormat).value("editor").toString();
    if (command.isEmpty()) {
        choose_editor(place);
    } else if (const QString problem = start_editor(command, place); !problem.isEmpty()) {
        choose_editor(place, problem);
    }
}

void OwnTools::choose_editor(const Place& place, const QString& problem) const {
    auto* dialog = new Dialog(tr("Which editor do you use?"), "editor_dialog", parent_);
    QComboBox* known = dialog->add_choice(tr("On this machine"), "editor");
    for (const Editor& editor : editors) {
        if (is_installed(editor.command)) {
            known->addItem(editor.name, editor.command);
        }
    }
    known->addItem(tr("Another"), QString());
    const QString usual =
        QSettings(settings_file(), QSettings::IniFormat).value("editor", known->currentData()).toString();
    known->setCurrentIndex(known->findData(usual) >= 0 ? known->findData(usual) : known->count() - 1);
    QLineEdit* command = dialog->add_text(tr("Command"), "editor_command", usual);
    dialog->add_note(tr("%d is the folder, %f the file and %l the line. Your choice is remembered."));
    QObject::connect(known, &QComboBox::activated, command,
                     [known, command] { command->setText(known->currentData().toString()); });
    dialog->open_with(tr("Open"), [tools = *this, dialog, command, place] {
        const QString chosen = command->text().trimmed();
        const QString failure = chosen.isEmpty() ? tr("Type the command that starts your editor.")
                                                 : tools.start_editor(chosen, place);
        dialog->show_error(failure);
        if (failure.isEmpty()) {
            QSettings(tools.settings_file(), QSettings::IniFormat).setValue("editor", chosen);
            dialog->accept();
        }
    });
    dialog->show_error(problem);
}

QString OwnTools::start_editor(const QString& command, const Place& place) const {
    const QStringList words = editor_words(command, place);
    const bool needs_terminal = std::ranges::any_of(editors, [&](const Editor& editor) {
        return editor.needs_terminal && program_of(editor.command) == program_of(command).section('/', -1);
    });
    if (needs_terminal && is_installed(command)) {
        return start_terminal(words, place.folder);
    }
    return start(words, place.folder)
               ? QString()
               : tr("“%1” could not be started. Choose another editor.").arg(program_of(command));
}

void OwnTools::open_terminal(const QString& folder) const {
    try {
        const QString warproom = QFile::decodeName(installed_program("warproom").c_str());
        tell(tr("No terminal opened"), start_terminal({warproom, "shell"}, folder));
    } catch (const Failure& failure) {
        tell(tr("No terminal opened"), failure.what());
    }
}

QString OwnTools::start_terminal(const QStringList& words, const QString& folder) const {
    // Some terminals are one server, whose folder and environment are not ours.
    QStringList inside{"env", "--chdir=" + folder};
    if (home_.root()) {
        inside << QString(home_variable) + '=' +
                      QFile::decodeName(std::filesystem::absolute(*home_.root()).c_str());
    }
    QStringList candidates(terminals.begin(), terminals.end());
    if (const QString own = qEnvironmentVariable("TERMINAL"); !own.isEmpty()) {
        const auto known = std::ranges::find(candidates, own, program_of);
        candidates.prepend(known != candidates.end() ? QString(*known) : own + " -e");
    }
    for (const QString& terminal : candidates) {
        if (is_installed(terminal) && start(QProcess::splitCommand(terminal) + inside + words, folder)) {
            return {};
        }
    }
    return tr("No terminal program was found. Open one yourself, go to %1 and type “warproom shell”.")
        .arg(folder);
}

void OwnTools::open_folder(const QString& folder) const {
    if (!QDesktopServices::openUrl(QUrl::fromLocalFile(folder))) {
        tell(tr("No file manager opened"), tr("Your files are in %1").arg(folder));
    }
}

void OwnTools::tell(const QString& title, const QString& problem) const {
    if (problem.isEmpty()) {
        return;
    }
    auto* dialog = new Dialog(title, "tool_dialog", parent_);
    QLabel* words = make_paragraph(problem, "");
    words->setTextInteractionFlags(Qt::TextSelectableByMouse);
    dialog->body().addWidget(words);
    dialog->add_close_button(tr("Close"));
    dialog->open();
}

QString OwnTools::settings_file() const {
    return QFile::decodeName((home_.settings_folder() / "desktop.ini").c_str());
}

} // namespace warproom::desktop
