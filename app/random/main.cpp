#include "app/lab_access/lab_access.hpp"
#include "app/random/commands.hpp"
#include "core/failure/failure.hpp"
#include "core/home/installation.hpp"
#include "core/process/become.hpp"
#include "core/protocol/names.hpp"

namespace warproom::random {
namespace {

/// Hands the whole command to the build of random-numbers that suits the device.
[[noreturn]] void run_on_lab(const Request& request) {
    const LabAccess lab = LabAccess::open(Home::current());
    const api::BuildTarget target = lab.client().call(api::GetBuildTarget{
        .device = from_string<DevicePreference>(*request.device).value(), .voucher = lab.voucher()});
    const bool on_cpu = target.kind == DeviceKind::cpu;
    const Path program = library_folder() / "programs" / (on_cpu ? "random-numbers-cpu" : "random-numbers");
    std::vector<std::string> words{installed_program("warproom"), "run",   "--device",
                                   on_cpu ? "cpu" : "gpu",        program, "--"};
    words.insert(words.end(), request.words.begin(), request.words.end());
    become(words);
}

int carry_out(const Request& request) {
    if (request.device) {
        run_on_lab(request);
    }
    return request.command == "generate" ? generate(request, make_outputs_on_host)
                                         : test(request, make_outputs_on_host);
}

} // namespace
} // namespace warproom::random

int main(int argc, char** argv) {
    return warproom::random::serve_request(argc, argv, {}, warproom::random::carry_out);
}
