#include "app/bench/hub_crowd.hpp"

#include "core/protocol/secret.hpp"
#include "core/protocol/voucher.hpp"

#include <algorithm>

namespace warproom::bench {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr std::size_t agent_threads = 20;
constexpr std::chrono::microseconds heartbeat_period = api::heartbeat_seconds * 1s;
constexpr int desktop_runs = 500;
constexpr auto desktop_pause = 100ms;

std::string join_secret(PrivateLab& lab, MachineKind kind) {
    return parse_invitation(lab.admin().call(api::MakeJoinCode{kind}).code).secret;
}

} // namespace

HubCrowd::HubCrowd(PrivateLab& lab, int agents) : lab_(lab) {
    const std::string secret = join_secret(lab, MachineKind::pc);
    for (int index = 0; index < agents; ++index) {
        api::Enrolment enrolment = enrol(secret, "pc-" + std::to_string(index + 1), MachineKind::pc);
        HubClient client(lab.address(), enrolment.token);
        agents_.push_back({std::move(enrolment), std::move(client)});
    }
    node_.emplace(lab.address(),
                  enrol(join_secret(lab, MachineKind::server), "server", MachineKind::server).token);
    beat_node();
    add_course();
    beat_node();

    threads_.emplace_back([this](const std::stop_token& stop) {
        for (; !stop.stop_requested(); std::this_thread::sleep_for(heartbeat_period)) {
            failures_.count([this] { beat_node(); });
        }
    });
    for (std::size_t first = 0; first < std::min(agent_threads, agents_.size()); ++first) {
        threads_.emplace_back([this, first](const std::stop_token& stop) { beat_agents(first, stop); });
    }
    std::vector<std::string> tokens(student_tokens_.begin(), student_tokens_.begin() + student_desktops);
    tokens.push_back(instructor_token_);
    for (const std::string& token : tokens) {
        threads_.emplace_back([this, token](const std::stop_token& stop) {
            failures_.count([&] { follow_lab(token, stop); });
        });
    }
}

HubCrowd::~HubCrowd() {
    std::ranges::for_each(threads_, &std::jthread::request_stop);
}

api::Enrolment HubCrowd::enrol(const std::string& secret, const std::string& name, MachineKind kind) const {
    return HubClient(lab_.address(), "").call(api::Enrol{secret, name, kind});
}

std::string HubCrowd::token_of(const Person& person) {
    const Invitation invitation = parse_invitation(lab_.admin().call(api::MakeSignInCode{person.id}).code);
    return HubClient(lab_.address(), "").call(api::SignIn{invitation.secret}).token;
}

void HubCrowd::add_course() {
    HubClient& admin = lab_.admin();
    const Person instructor = admin.call(api::AddPerson{"teacher1", "teacher1", Role::instructor});
    instructor_token_ = token_of(instructor);
    const CourseId course = admin.call(api::SaveCourse{"GPU", {instructor.id}}).id;
    for (int index = 0; index < students; ++index) {
        const Person student = admin.call(api::AddPerson{"student" + std::to_string(index + 1)});
        admin.call(api::PlaceStudent{course, student.id});
        student_tokens_.push_back(token_of(student));
    }
    api::SavePool pool{"lab"};
    for (const Device& device : admin.call(api::GetLab{}).devices) {
        pool.devices.push_back(device.id);
    }
    admin.call(api::Assign{.pool = admin.call(pool).id, .course = course});
}

void HubCrowd::beat_node() {
    const std::scoped_lock lock(node_mutex_);
    // The load changes with every beat, as a real one does, which makes every desktop fetch the lab.
    const DeviceLoad load{.busy = static_cast<double>(heartbeats_ % 100) / 100};
    node_->call(api::Heartbeat{.port = 1,
                               .devices = {{{"GPU-a", DeviceKind::cuda, "Stand-in", 1U << 30U, 90, 1}, load},
                                           {{"GPU-b", DeviceKind::cuda, "Stand-in", 1U << 30U, 90, 1}, load}},
                               .runs = {served_.begin(), served_.end()}});
}

void HubCrowd::beat_agents(std::size_t first, const std::stop_token& stop) {
    for (auto round = Clock::now(); !stop.stop_requested(); round += heartbeat_period) {
        for (std::size_t index = first; index < agents_.size() && !stop.stop_requested();
             index += agent_threads) {
            std::this_thread::sleep_until(round + heartbeat_period * index / agents_.size());
            failures_.count([&] {
                agents_[index].client.call(api::Heartbeat{});
                ++heartbeats_;
            });
        }
    }
}

// The replies are left unparsed: that is work for the desktop's own machine.
void HubCrowd::follow_lab(const std::string& token, const std::stop_token& stop) {
    std::atomic<bool> wants_lab = false;
    std::atomic<bool> wants_runs = false;
    const std::jthread fetcher([&](const std::stop_token& done) {
        HubClient client(lab_.address(), token);
        const auto fetch = [&](std::atomic<bool>& wanted, const api::HttpRequest& request) {
            if (wanted.exchange(false)) {
                failures_.count([&] { client.exchange(request); });
                ++fetches_;
            }
        };
        for (; !done.stop_requested(); std::this_thread::sleep_for(desktop_pause)) {
            fetch(wants_lab, api::to_http(api::GetLab{}));
            fetch(wants_runs, api::to_http(api::ListRuns{.last = desktop_runs}));
        }
    });
    const auto note = [&](api::Change change) {
        if (change != api::Change::utilisation) {
            (change == api::Change::lab ? wants_lab : wants_runs) = true;
        }
    };
    HubClient(lab_.address(), token).watch(note, stop);
}

std::pair<RunId, double> HubCrowd::start_run(int index, std::optional<HubClient>& launcher) {
    const auto student = static_cast<std::size_t>(index % students);
    const api::Enrolment& pc = agents_[student % agents_.size()].enrolment;
    const std::string voucher =
        seal_voucher({pc.machine, static_cast<Timestamp>(std::time(nullptr) + voucher_seconds)}, pc.key);
    launcher.emplace(lab_.address(), student_tokens_[student]);
    launcher->call(api::GetBuildTarget{.voucher = voucher});

    const api::QueueRun request{.key = random_secret(), .program = "vector-add.cu", .voucher = voucher};
    const auto asked = Clock::now();
    api::Turn turn;
    while (!(turn = launcher->call(request)).admission) {
        if (turn.ended) {
            throw Failure(Cause::internal, *turn.ended);
        }
    }
    const std::chrono::duration<double> taken = Clock::now() - asked;
    const std::scoped_lock lock(node_mutex_);
    served_.insert(turn.run);
    return {turn.run, taken.count()};
}

void HubCrowd::end_run(RunId run, HubClient& launcher) {
    const api::ReportRun report{run,
                                {.exit_code = 0, .wall_s = 0.02, .queue_s = 0, .gpu_s = 0.004, .calls = 12}};
    launcher.call(report);
    const std::scoped_lock lock(node_mutex_);
    node_->call(report);
    served_.erase(run);
}

} // namespace warproom::bench
