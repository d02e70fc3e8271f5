#include "app/desktop/program_runner.hpp"

#include "core/failure/failure.hpp"
#include "core/home/installation.hpp"

#include <QDir>

#include <fcntl.h>
#include <termios.h>

#include <csignal>

namespace warproom::desktop {
namespace {

constexpr std::chrono::seconds stop_grace{5};

struct Terminal {
    Descriptor ours;
    Descriptor childs;
};

// Into a pipe, a C program's output would come only as its buffer fills. A terminal gets each line at once.
Terminal open_terminal() {
    Terminal terminal{Descriptor(posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC | O_NONBLOCK)), {}};
    std::array<char, 64> name{};
    if (terminal.ours.is_open() && unlockpt(terminal.ours.get()) == 0 &&
        ptsname_r(terminal.ours.get(), name.data(), name.size()) == 0) {
        terminal.childs = Descriptor(open(name.data(), O_RDWR | O_NOCTTY | O_CLOEXEC));
    }
    termios modes{};
    if (tcgetattr(terminal.childs.get(), &modes) != 0) {
        throw system_failure(Cause::internal,
                             ProgramRunner::tr("Cannot open a terminal for the program").toStdString());
    }
    cfmakeraw(&modes);
    tcsetattr(terminal.childs.get(), TCSANOW, &modes);
    return terminal;
}

std::string local(const QString& words) {
    return QFile::encodeName(words).toStdString();
}

std::vector<std::string> command_line(const RunRequest& request) {
    constexpr std::array devices{"auto", "gpu", "cpu"};
    std::vector<std::string> words{"run", "--device", devices.at(static_cast<std::size_t>(request.device)),
                                   local(QFileInfo(request.file).absoluteFilePath()), "--"};
    if (request.exclusive) {
        words.insert(words.begin() + 1, "--exclusive");
    }
    std::ranges::transform(request.arguments, std::back_inserter(words), local);
    return words;
}

} // namespace

std::vector<Example> bundled_examples() {
    std::vector<Example> examples;
    const QDir folder(QFile::decodeName((shared_data_folder() / "examples").c_str()));
    for (const QFileInfo& entry : folder.entryInfoList({"*.cu"}, QDir::Files, QDir::Name)) {
        QFile file(entry.filePath());
        if (!file.open(QIODevice::ReadOnly)) {
            continue;
        }
        const auto comment = [&file] {
            const QString line = QString::fromUtf8(file.readLine(400));
            return line.startsWith("//") ? line.mid(2).trimmed() : QString();
        };
        const QString title = comment();
        const Example example{entry.filePath(), title.isEmpty() ? entry.fileName() : title, comment()};
        examples.insert(entry.fileName() == "vector-add.cu" ? examples.begin() : examples.end(), example);
    }
    return examples;
}

ProgramRunner::ProgramRunner(Home home) : home_(std::move(home)) {
    connect(&output_watch_, &QSocketNotifier::activated, this, &ProgramRunner::read_output);
    connect(&exit_watch_, &QSocketNotifier::activated, this, &ProgramRunner::finish);
    kill_timer_.setSingleShot(true);
    connect(&kill_timer_, &QTimer::timeout, this, [this] { process_->signal(SIGKILL); });
}

ProgramRunner::~ProgramRunner() {
    output_watch_.setEnabled(false);
    exit_watch_.setEnabled(false);
    if (process_) {
        process_->signal(SIGTERM);
        terminal_ = {}; // nobody reads any more, and a write must not hold the child up
        process_->wait_for(stop_grace);
    }
}

void ProgramRunner::start(const RunRequest& request) {
    if (process_) {
        return;
    }
    Terminal terminal = open_terminal();
    const QFileInfo folder(QFileInfo(request.file).absolutePath());
    Command command{
        .program = installed_program("warproom"),
        .arguments = command_line(request),
        .environment = {{"TERM", "dumb"}},
        .folder = local(folder.filePath()), // where a student keeps the program's input files
        .input = Redirect::null(),
        .output = Redirect::to(terminal.childs.get()),
        .errors_join_output = true,
        .grouping = Grouping::own_group,
        .parent_death_signal = SIGTERM,
    };
    if (home_.root()) {
        command.environment[home_variable] = std::filesystem::absolute(*home_.root()).string();
    }
    process_.emplace(command);
    terminal_ = std::move(terminal.ours);
    output_watch_.setSocket(terminal_.get());
    output_watch_.setEnabled(true);
    exit_watch_.setSocket(process_->exit_descriptor());
    exit_watch_.setEnabled(true);
}

void ProgramRunner::stop() {
    if (process_ && !kill_timer_.isActive()) {
        process_->signal(SIGTERM);
        kill_timer_.start(stop_grace);
    }
}

bool ProgramRunner::read_output() {
    // One piece at a time, so that the window gets its turn however fast the program prints.
    std::array<char, 16384> piece{};
    const ssize_t size = read(terminal_.get(), piece.data(), piece.size());
    if (size > 0) {
        emit printed(QByteArray(piece.data(), size));
    } else if (size == 0 || (errno != EAGAIN && errno != EINTR)) {
        output_watch_.setEnabled(false);
    }
    return size > 0;
}

void ProgramRunner::finish() {
    // More than a terminal holds, yet finite: a process that the program left behind may print for ever.
    for (int piece = 0; piece < 256 && read_output(); ++piece) {
    }
    output_watch_.setEnabled(false);
    exit_watch_.setEnabled(false);
    kill_timer_.stop();
    const int status = process_->wait().shell_status();
    process_.reset();
    terminal_ = {};
    emit finished(status);
}

} // namespace warproom::desktop
