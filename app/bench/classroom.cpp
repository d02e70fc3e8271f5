#include "app/bench/classroom.hpp"

#include "core/home/installation.hpp"

namespace warproom::bench {

Classroom::Classroom(int people) {
    // Its one idle worker keeps the driver awake, which makes local processes as fast as they can be.
    lab_.start_node({"--warm", "1"});
    device_ = lab_.admin().call(api::GetLab{}).devices.at(0);
    local_libraries_ = has_gpu() ? local_libraries() : "";
    const PoolId pool = set_rules({});
    for (int number = 1; number <= people; ++number) {
        logins_.push_back("student" + std::to_string(number));
        lab_.admin().call(api::Assign{.person = lab_.add_student(logins_.back()).id, .pool = pool});
    }
}

PoolId Classroom::set_rules(const PoolRules& rules) {
    return lab_.admin().call(api::SavePool{"lab", {device_.id}, rules}).id;
}

void Classroom::compile(std::vector<std::string> arguments, const Path& program) const {
    const std::string first = arguments.at(0);
    arguments.insert(arguments.end(), {"-I" + (shared_data_folder() / "include").string(), "-o", program});
    if (has_gpu()) {
        arguments.insert(arguments.end(),
                         {"-cudart", "shared", gencode_flag(device_.description.architecture)});
    }
    const Captured built =
        run_and_capture({.program = has_gpu() ? Path("nvcc") : installed_program("warproom-cpu-compiler"),
                         .arguments = std::move(arguments)});
    if (!built.status.succeeded()) {
        throw Failure(Cause::internal, first + " does not compile:\n" + built.output + built.errors);
    }
}

Command Classroom::forwarded(std::size_t person, const Path& program,
                             const std::vector<std::string>& arguments) const {
    Command command = lab_.command_of(logins_.at(person), {"run", program, "--"});
    command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
    command.environment["CUDA_VISIBLE_DEVICES"] = "";
    return command;
}

Command Classroom::direct(const Path& program, const std::vector<std::string>& arguments) const {
    return {
        .program = program, .arguments = arguments, .environment = {{"LD_LIBRARY_PATH", local_libraries_}}};
}

bool bench_classroom(const Options& options) {
    cli::JsonObject answer;
    bool is_right = true;
    if (options.parts != std::set{Part::rush}) {
        is_right = bench_lessons(options, answer);
    }
    if (options.parts.contains(Part::rush)) {
        is_right = bench_rush(options, answer) && is_right;
    }
    if (options.json) {
        cli::print(answer.text());
    }
    return is_right;
}

} // namespace warproom::bench
