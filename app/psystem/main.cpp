#include "app/lab_access/lab_access.hpp"
#include "app/psystem/tasks.hpp"
#include "app/terminal/output.hpp"
#include "core/home/installation.hpp"
#include "core/process/become.hpp"

namespace warproom::psystem {
namespace {

Path cuda_program() {
    return library_folder() / "programs" / "psystem";
}

/// A bundled model's name stands for its path, unless there is such a file here.
void find_bundled_models(std::vector<std::string>& arguments) {
    for (std::string& word : arguments) {
        const Path bundled = shared_data_folder() / "psystem" / word;
        if (std::error_code ignored; word.find('/') == std::string::npos &&
                                     !std::filesystem::exists(word, ignored) &&
                                     std::filesystem::is_regular_file(bundled, ignored)) {
            word = bundled;
        }
    }
}

bool takes_gpu(const Request& request) {
    const bool is_automatic = request.device == DevicePreference::automatic;
    if (request.device == DevicePreference::cpu || request.uses_plain_engine ||
        (is_automatic && !std::filesystem::exists(cuda_program()))) {
        return false;
    }
    if (!std::filesystem::exists(cuda_program())) {
        throw Failure(Cause::not_found,
                      "This Warproom was built without the CUDA Toolkit. Use --device cpu.");
    }
    try {
        const LabAccess lab = LabAccess::open(Home::current());
        const api::GetBuildTarget question{.device = request.device, .voucher = lab.voucher()};
        return lab.client().call(question).kind == DeviceKind::cuda;
    } catch (const Failure& failure) {
        if (!is_automatic) {
            throw;
        }
        cli::say(std::string("the lab has no GPU for this run. ") + failure.what());
        return false;
    }
}

/// As any program of the lab, so that it is queued and recorded.
[[noreturn]] void run_on_gpu(const Request& request, const std::vector<std::string>& arguments) {
    std::vector<std::string> words{installed_program("warproom"), "run", "--device", "gpu"};
    if (request.is_exclusive) {
        words.emplace_back("--exclusive");
    }
    words.insert(words.end(), {cuda_program(), "--"});
    words.insert(words.end(), arguments.begin(), arguments.end());
    become(words);
}

void perform(const Request& request, const std::vector<std::string>& arguments) {
    // A mistake is shown before any wait for the lab. A pipe can be read only once, and so is left for later.
    std::optional<Model> model;
    if (std::error_code ignored; !request.file.empty() && !std::filesystem::is_fifo(request.file, ignored)) {
        model = read_model(request);
    }
    if (takes_gpu(request)) {
        run_on_gpu(request, arguments);
    }
    if (request.device == DevicePreference::automatic && !request.uses_plain_engine) {
        cli::say("running on this machine's CPU");
    }
    carry_out(request, {"CPU", request.uses_plain_engine ? make_plain_engine : make_cpu_engine},
              std::move(model));
}

} // namespace
} // namespace warproom::psystem

int main(int argc, char** argv) {
    using namespace warproom::psystem;
    std::vector<std::string> arguments(argv + 1, argv + argc);
    find_bundled_models(arguments);
    return run_command(arguments, [&](const Request& request) { perform(request, arguments); });
}
