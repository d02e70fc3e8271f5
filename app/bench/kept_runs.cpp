#include "app/bench/kept_runs.hpp"

#include "core/home/content_hash.hpp"

#include <sstream>

namespace warproom::bench {

KeptRuns::KeptRuns(const std::optional<Path>& folder, const ProgramChoice& program) {
    if (folder) {
        folder_ =
            *folder / content_hash(read_file(program.file).value_or("") + cli::join(program.flags, " "));
    }
}

// Each is a file: its seconds and exit status on one line, and then its output.
std::vector<TimedRun> KeptRuns::read() const {
    std::vector<TimedRun> runs;
    while (folder_) {
        const Path file = *folder_ / std::to_string(runs.size());
        const std::optional<std::string> text = read_file(file);
        if (!text) {
            break;
        }
        TimedRun& run = runs.emplace_back();
        if (!(std::istringstream(*text) >> run.seconds >> run.captured.status.code.emplace())) {
            throw Failure(Cause::bad_input, file.string() + " is not the record of a run. Remove it.");
        }
        run.captured.output = text->substr(text->find('\n') + 1);
    }
    return runs;
}

void KeptRuns::write(const std::vector<TimedRun>& runs) const {
    for (std::size_t index = 0; folder_ && index < runs.size(); ++index) {
        const auto& [captured, seconds] = runs[index];
        write_file(*folder_ / std::to_string(index), std::to_string(seconds) + " " +
                                                         std::to_string(captured.status.shell_status()) +
                                                         "\n" + captured.output);
    }
}

} // namespace warproom::bench
