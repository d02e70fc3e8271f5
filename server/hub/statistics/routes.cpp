// The routes that look back: statistics, lists of runs, metrics and one person's data.

#include "core/failure/require.hpp"
#include "core/protocol/secret.hpp"
#include "core/statistics/usage_series.hpp"
#include "core/store/coursework/coursework_store.hpp"
#include "core/store/statistics/statistics_store.hpp"
#include "server/hub/admissions.hpp"
#include "server/hub/clocks.hpp"
#include "server/hub/log.hpp"
#include "server/hub/statistics/analyst.hpp"
#include "server/hub/statistics/question_queue.hpp"

namespace warproom {
namespace {

constexpr const char* metrics_setting = "metrics_token";

class Statistics : public HubPart {
public:
    explicit Statistics(HubCore core)
        : core_(std::move(core)), store_(core_.store),
          questions_(core_.post, core_.store.file(), store_.revision()) {
        // After an upgrade or a long rest there is much to do, which is best done before the hub serves.
        try {
            keep_up();
        } catch (const Failure& failure) {
            log_warning(failure.what());
        }
    }

    std::vector<PartRoute> routes() override {
        return {
            question<api::GetStatistics>(),
            question<api::FindRuns>(),
            question<api::ListRuns>(),
            {api::GetUtilisation::route, Least::student, std::bind_front(&Statistics::utilisation, this)},
            {api::metrics_route, Least::nobody, std::bind_front(&Statistics::metrics, this)},
            {api::ExportPersonData::route, Least::admin, std::bind_front(&Statistics::export_person, this)},
            route_to<api::ErasePersonData>(*this, Least::admin),
            route_to<api::MakeMetricsToken>(*this, Least::admin),
            route_to<api::RevokeMetricsToken>(*this, Least::admin)};
    }

    void tick() override {
        if (steady_now() >= next_keeping_up_) {
            keep_up();
        }
    }

    api::MetricsToken handle(const api::MakeMetricsToken&, const Caller& caller) {
        api::MetricsToken made{random_secret()};
        save_metrics_token(caller, "metrics.token", sha256_hex(made.token));
        return made;
    }

    api::Done handle(const api::RevokeMetricsToken&, const Caller& caller) {
        save_metrics_token(caller, "metrics.revoke", "");
        return {};
    }

    api::Erased handle(const api::ErasePersonData& request, const Caller& caller) {
        const Person person = store_.person_with_data(request.login);
        if (person.id == caller.person->id) {
            throw Failure(Cause::conflict, "You cannot erase your own data. Ask another admin to.");
        }
        if (std::ranges::count(core_.run_book.running(), person.login, &Run::person) > 0 ||
            std::ranges::count(core_.admissions.queue(), person.login, &QueuedRun::person) > 0) {
            throw Failure(Cause::conflict,
                          "'" + person.login +
                              "' has a run going, so nothing was erased. Wait for it, or end "
                              "it; `warproom queue` shows it.");
        }
        api::Erased erased;
        audited(core_.store, caller, "person.erase", [&] {
            erased.runs = store_.erase_person(person);
            return "person " + std::to_string(number(person.id));
        });
        questions_.tell([id = person.id](Analyst& analyst) { analyst.forget(id); });
        core_.admissions.placement().history().reload();
        core_.room.see_out(person);
        core_.announce(api::Change::lab);
        core_.announce(api::Change::runs);
        store_.forget_erased();
        return erased;
    }

private:
    void keep_up() {
        next_keeping_up_ = steady_now() + minute_s;
        core_.fleet.save();
        store_.roll_up(time_now());
        // An embedded lab is started for one run, and may never be asked.
        if (!core_.embedded) {
            questions_.tell([](Analyst&) {});
        }
    }

    template <class Request>
    PartRoute question() {
        const auto serve = [this](const api::HttpRequest& http, const Caller& caller,
                                  const AnswerLater& later) {
            Asker asker{.person = *caller.person, .now = time_now()};
            if constexpr (!std::same_as<Request, api::ListRuns>) {
                core_.fleet.save();
                asker.clock = clock();
            }
            return questions_.ask(
                caller.person->id,
                [request = api::from_http<Request>(http), asker](Analyst& analyst) {
                    return Answer{.body = to_json(analyst.answer(request, asker))};
                },
                later);
        };
        return {Request::route, Least::student, serve};
    }

    std::shared_ptr<const WallClock> clock() {
        if (!clock_ || clock_->zone() != core_.assignments.time_zone()) {
            clock_ = std::make_shared<WallClock>(core_.assignments.time_zone(), time_now());
        }
        return clock_;
    }

    Answer utilisation(const api::HttpRequest& http, const Caller& caller, const AnswerLater& later) {
        const auto request = api::from_http<api::GetUtilisation>(http);
        require(request.last_s >= 1 && request.last_s <= 3660 * day_s,
                "The field 'last_s' must be from 1 s to ten years.");
        require(request.points >= 1 && request.points <= api::most_steps,
                "The field 'points' must be from 1 to 2000.");
        core_.fleet.save();
        api::Utilisation usage = plan_steps(time_now(), request.last_s, request.points);
        for (const Device& device : core_.fleet.devices()) {
            usage.series.push_back({device.id, device.label});
        }
        return questions_.ask(
            caller.person->id,
            [usage](Analyst& analyst) { return Answer{.body = to_json(analyst.complete(usage))}; }, later);
    }

    Answer metrics(const api::HttpRequest&, const Caller& caller, const AnswerLater& later) {
        if (core_.store.setting(metrics_setting) != sha256_hex(caller.token)) {
            throw Failure(Cause::not_signed_in, "The metrics need their own token, as 'Authorization: Bearer "
                                                "TOKEN'. An admin makes it with `warproom stats token`.");
        }
        LabGauges lab{core_.fleet.machines(), core_.pools.devices(core_.store.pools()),
                      core_.admissions.queue().size()};
        core_.run_book.count_running(lab.devices);
        return questions_.ask(
            std::nullopt,
            [lab](Analyst& analyst) {
                return Answer{.body = analyst.metrics(lab),
                              .content_type = "text/plain; version=0.0.4; charset=utf-8"};
            },
            later);
    }

    void save_metrics_token(const Caller& caller, const char* action, const std::string& hash) {
        audited(core_.store, caller, action, [&] {
            core_.store.save_setting(metrics_setting, hash);
            return "/metrics";
        });
    }

    Answer export_person(const api::HttpRequest& http, const Caller& caller, const AnswerLater& later) {
        const Person person = store_.person_with_data(api::from_http<api::ExportPersonData>(http).login);
        audited(core_.store, caller, "person.export", [&] { return person.login; });
        return questions_.ask(
            caller.person->id,
            [person, coursework = CourseworkStore(core_.store).export_person(person.id)](Analyst& analyst) {
                return Answer{.body = to_json(analyst.export_person(person, coursework))};
            },
            later);
    }

    HubCore core_;
    StatisticsStore store_;
    QuestionQueue questions_;
    std::shared_ptr<const WallClock> clock_;
    double next_keeping_up_ = 0;
};

} // namespace

std::unique_ptr<HubPart> make_statistics(const HubCore& core) {
    return std::make_unique<Statistics>(core);
}

} // namespace warproom
