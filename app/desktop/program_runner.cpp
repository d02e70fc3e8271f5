#include "app/desktop/program_runner.hpp"

#include "core/failure/failure.hpp"
#include "core/home/installation.hpp"

#include <QDir>
#include <QJsonDocument>

#include <fcntl.h>
#include <sys/mman.h>
#include <termios.h>

#include <csignal>

namespace warproom::desktop {
namespace {

constexpr std::chrono::seconds stop_grace{5};
constexpr qsizetype kept_by_errand = 64 * 1024;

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

Invocation invocation_of(const RunRequest& request) {
    constexpr std::array devices{"auto", "gpu", "cpu"};
    const QFileInfo file(request.file);
    QStringList words{"run", "--device", devices.at(static_cast<std::size_t>(request.device))};
    if (request.exclusive) {
        words << "--exclusive";
    }
    if (request.check) {
        words << "--check";
    }
    words << (request.folder.isEmpty() ? file.absoluteFilePath() : request.file) << request.flags << "--"
          << request.arguments;
    // A student keeps a program's input files beside it.
    return {words, request.folder.isEmpty() ? file.absolutePath() : request.folder, request.input,
            request.exercise};
}

QJsonObject read_answer(const Descriptor& descriptor) {
    QFile file;
    return file.open(descriptor.get(), QIODevice::ReadOnly) && file.seek(0)
               ? QJsonDocument::fromJson(file.readAll()).object()
               : QJsonObject();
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

QString last_message(const QString& output) {
    const QString start = "\nwarproom: ";
    const QString lines = '\n' + output;
    const qsizetype last = lines.lastIndexOf(start);
    return lines.mid(last < 0 ? 0 : last + start.size(), 2000).trimmed();
}

void run_errand(const Home& home, const QStringList& words, QObject* owner,
                std::function<void(const QJsonObject&)> done, std::function<void(const QString&)> failed) {
    auto runner = std::make_unique<ProgramRunner>(home);
    try {
        runner->start(Invocation{.words = words, .answers = true});
    } catch (const Failure& failure) {
        failed(failure.what());
        return;
    }
    const auto said = std::make_shared<QByteArray>();
    ProgramRunner* errand = runner.release();
    errand->setParent(owner);
    QObject::connect(errand, &ProgramRunner::printed, owner,
                     [said](const QByteArray& output) { *said = (*said + output).right(kept_by_errand); });
    QObject::connect(errand, &ProgramRunner::finished, owner,
                     [errand, said, done = std::move(done), failed = std::move(failed)](int status) {
                         errand->deleteLater();
                         const QString message = last_message(QString::fromUtf8(*said));
                         if (!errand->answer().isEmpty()) {
                             done(errand->answer());
                         } else {
                             failed(message.isEmpty()
                                        ? ProgramRunner::tr("The command ended with status %1.").arg(status)
                                        : message);
                         }
                     });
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
    start(invocation_of(request));
}

void ProgramRunner::start(const Invocation& invocation) {
    if (process_) {
        return;
    }
    Terminal terminal = open_terminal();
    Command command{
        .program = installed_program("warproom"),
        .environment = {{"TERM", "dumb"}},
        .folder = local(invocation.folder),
        .input = invocation.input.isEmpty() ? Redirect::null() : Redirect::file(local(invocation.input)),
        .output = Redirect::to(terminal.childs.get()),
        .errors = Redirect::to(terminal.childs.get()),
        .grouping = Grouping::own_group,
        .parent_death_signal = SIGTERM,
    };
    std::ranges::transform(invocation.words, std::back_inserter(command.arguments), local);
    if (invocation.answers) {
        answer_file_ = Descriptor(memfd_create("answer", MFD_CLOEXEC));
        if (!answer_file_.is_open()) {
            throw system_failure(Cause::internal, tr("Cannot keep the command’s answer").toStdString());
        }
        command.output = Redirect::to(answer_file_.get());
        command.arguments.emplace_back("--json");
    }
    if (!invocation.exercise.isEmpty()) {
        command.environment["WARPROOM_EXERCISE"] = local(invocation.exercise);
    }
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
    answer_ = answer_file_.is_open() ? read_answer(std::exchange(answer_file_, {})) : QJsonObject();
    emit finished(status);
}

} // namespace warproom::desktop
