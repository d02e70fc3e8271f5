#include "app/desktop/models/desk.hpp"

#include <map>

namespace warproom::desktop {
namespace {

/// The lab's lists by what a PC knows of them, so that the work grows only with the size of the lab.
class DeskMaker {
    Q_DECLARE_TR_FUNCTIONS(Desk)

public:
    DeskMaker(const api::Lab& lab, const std::vector<Course>& courses) : lab_(lab) {
        for (const Person& person : lab.people) {
            people_.emplace(person.login, &person);
        }
        for (const Run& run : lab.running) {
            running_.emplace(run.machine.value_or(""), &run);
            runs_[run.machine.value_or("")].push_back(run.id);
        }
        for (const QueuedRun& run : lab.queue) {
            queued_.emplace(run.machine.value_or(""), &run);
            runs_[run.machine.value_or("")].push_back(run.id);
        }
        for (const RaisedHand& hand : lab.hands) {
            hands_.emplace(hand.machine.value_or(MachineId{}), &hand);
        }
        for (const Assignment& assignment : lab.assignments) {
            if (assignment.active) {
                note(assignment, courses);
            }
        }
    }

    Desk make(const Machine& pc) const {
        Desk desk{.id = pc.id, .name = text(pc.name), .address = text(pc.address), .seat = pc.seat};
        const Person* person = pc.seated ? look_up(people_, *pc.seated) : nullptr;
        desk.login = text(pc.seated.value_or(""));
        desk.person = person != nullptr ? Wording::person(*person) : desk.login;
        if (const RaisedHand* hand = look_up(hands_, pc.id)) {
            desk.hand = text(hand->note);
        }
        if (const auto found = runs_.find(pc.name); found != runs_.end()) {
            desk.runs = found->second;
        }
        describe_work(pc, desk);
        desk.assigned = assigned_cell(pc, person);
        return desk;
    }

private:
    template <class Key, class Record>
    static const Record* look_up(const std::map<Key, const Record*>& records, const Key& key) {
        const auto found = records.find(key);
        return found == records.end() ? nullptr : found->second;
    }

    void note(const Assignment& assignment, const std::vector<Course>& courses) {
        const auto rank = [](const Assignment& each) {
            return std::tuple(each.person.has_value(), each.section.has_value(), each.weekly.has_value());
        };
        const auto offer = [&](const Assignment*& best) {
            best = best == nullptr || rank(assignment) > rank(*best) ? &assignment : best;
        };
        if (assignment.machine) {
            offer(of_machines_[*assignment.machine]);
        } else if (assignment.person) {
            offer(of_people_[*assignment.person]);
        } else if (const Course* course = find_by_id(courses, assignment.course.value_or(CourseId{}))) {
            for (const Student& student : course->students) {
                if (!assignment.section || assignment.section == student.section) {
                    offer(of_people_[student.person.id]);
                }
            }
        }
    }

    void describe_work(const Machine& pc, Desk& desk) const {
        if (const Run* run = look_up(running_, pc.name)) {
            desk.status = {tr("Running"), "play", Tone::accent};
            desk.brief = text(run->device.value_or(""));
            desk.detail =
                run->device ? tr("%1 on %2").arg(text(run->program), desk.brief) : text(run->program);
        } else if (const QueuedRun* waiting = look_up(queued_, pc.name)) {
            desk.status = {tr("Queued"), "clock", Tone::warning};
            desk.brief = tr("Place %1").arg(waiting->place);
            desk.detail = tr("%1: %2").arg(Wording::wait(*waiting), text(waiting->program));
        } else if (!pc.online) {
            desk.status = {tr("Offline"), "ring", Tone::neutral};
            desk.detail = Wording::why_offline(pc);
        } else if (pc.failures_in_a_row >= failures_worth_a_look) {
            desk.status = {tr("Failing"), "cross", Tone::bad};
            desk.brief = tr("%1 failed").arg(pc.failures_in_a_row);
            desk.detail = tr("The last %1 runs failed").arg(pc.failures_in_a_row);
        } else {
            desk.status = {tr("Online"), "dot", Tone::good};
        }
        if (desk.brief.isEmpty()) {
            desk.brief = desk.status.text;
        }
    }

    RecordModel::Cell assigned_cell(const Machine& pc, const Person* seated) const {
        if (const Assignment* own = look_up(of_machines_, pc.id)) {
            const Device* device = own->device ? find_by_id(lab_.devices, *own->device) : nullptr;
            const bool is_cpu = device != nullptr && !device->description.is_gpu();
            const char* icon = own->pool ? "pool" : is_cpu ? "cpu" : "gpu";
            return {.text = Wording::grant(lab_, *own), .icon = own->weekly ? "calendar" : icon};
        }
        if (const Assignment* theirs = seated != nullptr ? look_up(of_people_, seated->id) : nullptr) {
            const QString why = theirs->person
                                    ? tr("This PC is not assigned, so the assignment of %1 counts.")
                                    : tr("This PC is not assigned, so that of the course of %1 counts.");
            return {.text = Wording::grant(lab_, *theirs),
                    .icon = theirs->person ? "person" : "course",
                    .faint = true,
                    .tooltip = why.arg(text(seated->login))};
        }
        return {.text = tr("Not assigned"),
                .faint = true,
                .tooltip =
                    tr("Only a person who has an assignment, or whose course has, can run programs here.")};
    }

    const api::Lab& lab_;
    std::map<std::string, const Person*> people_;
    std::map<std::string, const Run*> running_;
    std::map<std::string, const QueuedRun*> queued_;
    std::map<std::string, std::vector<RunId>> runs_;
    std::map<MachineId, const RaisedHand*> hands_;
    std::map<MachineId, const Assignment*> of_machines_;
    std::map<PersonId, const Assignment*> of_people_;
};

} // namespace

QString Desk::description() const {
    QStringList lines{DeskMaker::tr("%1: %2").arg(name, status.text), person, detail};
    if (hand) {
        lines << (hand->isEmpty() ? DeskMaker::tr("Hand raised")
                                  : DeskMaker::tr("Hand raised: %1").arg(*hand));
    }
    lines << assigned.text;
    lines.removeAll(QString());
    return lines.join('\n');
}

std::vector<Desk> make_desks(const api::Lab& lab, const std::vector<Course>& courses) {
    const DeskMaker maker(lab, courses);
    std::vector<Desk> desks;
    for (const Machine& machine : lab.machines) {
        if (machine.kind == MachineKind::pc) {
            desks.push_back(maker.make(machine));
        }
    }
    std::ranges::sort(desks, comes_before, &Desk::name);
    return desks;
}

const Assignment* assignment_of(const api::Lab& lab, MachineId machine) {
    const auto found = std::ranges::find_if(lab.assignments, [machine](const Assignment& each) {
        return each.machine == machine && !each.weekly;
    });
    return found == lab.assignments.end() ? nullptr : &*found;
}

} // namespace warproom::desktop
