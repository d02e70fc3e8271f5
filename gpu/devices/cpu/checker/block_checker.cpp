#include "gpu/devices/cpu/checker/block_checker.hpp"

#include "gpu/devices/cpu/fibers.hpp"

#include <cstring>
#include <utility>

namespace warproom::gpu::cpu {
namespace {

/// A thread that searches memory which reads as zeros may never stop.
constexpr std::uint32_t most_invalid_accesses = 1 << 20;
/// How far from an array an address may lie and still be taken for an overrun, not for the host's.
constexpr std::uint64_t longest_overrun = 1 << 20;

Address address_of(const void* pointer) {
    return reinterpret_cast<Address>(pointer);
}

bool reads_unset(const Access& access, std::uint64_t unset_bytes) {
    // Thrust moves structs as whole words, padding and all.
    const bool may_have_padding = access.site.is(Site::aggregate) ||
                                  (access.site.is(Site::in_toolkit) && access.site.kind == Site::Kind::read);
    return access.site.kind != Site::Kind::write && !access.site.is(Site::bit_field) &&
           (may_have_padding ? unset_bytes == access.size : unset_bytes != 0);
}

bool changes_nothing(const Access& access) {
    const void* written = access.site.is(Site::gives_bits)    ? &access.value
                          : access.site.is(Site::gives_bytes) ? reinterpret_cast<const void*>(access.value)
                                                              : nullptr;
    return written != nullptr &&
           std::memcmp(reinterpret_cast<const void*>(access.address), written, access.size) == 0;
}

} // namespace

void BlockChecker::begin_launch(const Launch& launch) {
    launch_ = &launch;
    recent_.fill(nullptr);
    shared_.clear();
    for (const SharedVariableRecord& each : std::span(launch.checks->shared, launch.checks->shared_count)) {
        const bool is_dynamic = each.offset == SharedVariableRecord::dynamic;
        const Span span = is_dynamic
                              ? Span{address_of(context_.dynamic_shared), context_.dynamic_shared_bytes}
                              : Span{address_of(context_.shared) + each.offset, each.size};
        shared_.push_back({span, each.name, is_dynamic});
    }
    near_shared_ = {address_of(context_.shared) - longest_overrun,
                    context_.total_shared_bytes + 2 * longest_overrun};
    history_.begin_launch(launch.block_threads(), context_.total_shared_bytes);
}

void BlockChecker::begin_block(std::uint64_t block) {
    block_ = block;
    std::fill_n(last_sites_.begin(), launch_->block_threads(), nullptr);
    std::fill_n(invalid_accesses_.begin(), launch_->block_threads(), 0);
    is_out_of_step_ = false;
    attendance_.begin_block(*launch_->checks->start);
    history_.begin_block();
    patterns_.begin_block(launch_->checker->wants_samples() &&
                          (block == 0 || block == launch_->blocks() / 2));
}

template <class Explain>
void BlockChecker::count(Mistake mistake, const Site& site, Explain explain, const Site* other) {
    for (Tally& tally : tallies_) {
        if (tally.mistake == mistake && tally.site == &site && tally.other == other) {
            ++tally.finding.count;
            return;
        }
    }
    Finding finding = explain(explanations());
    // At once, since the block may never end. But a read of unset shared memory may yet prove to be a race.
    if (mistake != Mistake::unset_shared) {
        launch_->checker->add(finding, block_);
        finding.count = 0;
    }
    tallies_.push_back({mistake, &site, other, std::move(finding)});
}

void BlockChecker::end_block() {
    const auto is_in_race = [this](const Site* site) {
        return std::ranges::any_of(tallies_, [&](const Tally& each) {
            return each.mistake == Mistake::race && (each.site == site || each.other == site);
        });
    };
    for (const Tally& tally : tallies_) {
        if (tally.finding.count != 0 && !(tally.mistake == Mistake::unset_shared && is_in_race(tally.site))) {
            launch_->checker->add(tally.finding, block_);
        }
    }
    tallies_.clear();
    for (const AccessPatterns::Slow& pattern : patterns_.end_block()) {
        launch_->checker->add(explanations().slow(pattern), block_);
    }
}

Address BlockChecker::check(const Access& access) {
    pass(access.site);
    const bool is_allowed = access.size == 0 || allows(access);
    if (access.site.strength != Site::Strength::plain && access.site.kind != Site::Kind::write) {
        history_.acquire(context_.rank);
    }
    if (is_allowed) {
        return access.address;
    }
    if (access.size > sizeof(Scrap) || ++invalid_accesses_[context_.rank] == most_invalid_accesses) {
        return astray;
    }
    std::memset(scrap_.get(), 0, access.size);
    return address_of(scrap_.get());
}

void BlockChecker::pass(const Site& site) {
    last_sites_[context_.rank] = &site;
    if (site.is(Site::releases)) {
        history_.release(context_.rank);
    }
}

[[gnu::always_inline]] inline bool BlockChecker::allows(const Access& access) {
    const Site& site = access.site;
    if (site.object_size != 0) {
        return allows_in_variable(access, {access.base, site.object_size}, site.object);
    }
    if (access.base - heap_start < heap_size || access.address - heap_start < heap_size) {
        Allocation*& recent = recent_[address_of(&site) / sizeof(Site) % recent_.size()];
        if (recent == nullptr || !recent->covers(access.base, 0)) {
            recent = launch_->checker->allocations().meant(access.base, access.address);
        }
        return recent != nullptr ? allows_in(access, *recent) : allows_elsewhere(access);
    }
    if (!shared_.empty() && (near_shared_.covers(access.base, 0) || near_shared_.covers(access.address, 0))) {
        return allows_in_shared(access);
    }
    const Span arguments{address_of(launch_->arguments.data()), std::span(launch_->arguments).size_bytes()};
    const Span grid{address_of(context_.grid), context_.grid != nullptr ? sizeof(GridWorkspace) : 0};
    return Fibers::is_on_stack(access.address, context_.stack_limit) ||
           grid.covers(access.address, access.size) || arguments.covers(access.address, access.size) ||
           allows_elsewhere(access);
}

bool BlockChecker::allows_in(const Access& access, Allocation& allocation) {
    const Site& site = access.site;
    if (allocation.freed && (allocation.covers(access.base, 0) || allocation.covers(access.address, 0))) {
        count(Mistake::freed, site, [&](const Explanations& say) { return say.freed(access, allocation); });
        return false;
    }
    if (!allocation.covers(access.address, access.size)) {
        count(Mistake::out_of_bounds, site,
              [&](const Explanations& say) { return say.outside_allocation(access, allocation); });
        return false;
    }
    if (site.kind != Site::Kind::write &&
        reads_unset(access, access.size - allocation.count_set(access.address, access.size))) {
        count(Mistake::unset, site, [&](const Explanations& say) { return say.unset(access, allocation); });
    }
    if (site.kind != Site::Kind::read) {
        allocation.mark(access.address, access.size);
    }
    patterns_.note(site, context_.rank, access.address, access.size, false);
    return true;
}

bool BlockChecker::allows_in_variable(const Access& access, Span variable, const char* name) {
    const bool is_within = variable.covers(access.address, access.size);
    if (!is_within) {
        count(Mistake::out_of_bounds, access.site,
              [&](const Explanations& say) { return say.outside_variable(access, variable, name); });
    }
    return is_within;
}

bool BlockChecker::allows_elsewhere(const Access& access) {
    Checker& checker = *launch_->checker;
    // Variables have no gaps between them, so a pointer to the start of one may be the end of another.
    const Checker::Variable* variable = checker.variable_at(access.base);
    if (variable == nullptr || (access.address < variable->start && access.base == variable->start)) {
        const Checker::Variable* reached = checker.variable_at(access.address);
        variable = reached != nullptr ? reached : variable;
    }
    if (variable != nullptr) {
        return allows_in_variable(access, *variable, variable->name);
    }
    return checker.with_kernel_allocations([&](Allocations& allocations) {
        Allocation* meant = allocations.meant(access.base, access.address);
        if (meant != nullptr &&
            std::min(meant->distance_to(access.base), meant->distance_to(access.address)) < longest_overrun) {
            return allows_in(access, *meant);
        }
        count(Mistake::not_device_memory, access.site,
              [&](const Explanations& say) { return say.not_device_memory(access); });
        return false;
    });
}

bool BlockChecker::allows_in_shared(const Access& access) {
    auto meant = std::ranges::find_if(shared_, [&](const Span& each) { return each.covers(access.base, 0); });
    if (meant == shared_.end()) {
        meant = std::ranges::min_element(shared_, {},
                                         [&](const Span& each) { return each.distance_to(access.address); });
    }
    if (!meant->covers(access.address, access.size)) {
        count(Mistake::out_of_bounds, access.site,
              [&](const Explanations& say) { return say.outside_shared(access, *meant); });
        return false;
    }
    patterns_.note(access.site, context_.rank, access.address, access.size, true);
    const auto offset = static_cast<std::uint32_t>(access.address - address_of(context_.shared));
    if (!is_out_of_step_ && !history_.visit_settled_word(access.site, context_.rank, offset, access.size)) {
        visit_shared(access, *meant, offset);
    }
    return true;
}

void BlockChecker::visit_shared(const Access& access, const SharedVariable& variable, std::uint32_t offset) {
    const Site& site = access.site;
    const SharedHistory::Verdict verdict = history_.visit(
        site, context_.rank, offset, static_cast<std::uint32_t>(access.size), changes_nothing(access));
    if (verdict.race) {
        count(
            Mistake::race, site,
            [&](const Explanations& say) { return say.race(access, variable, *verdict.race); },
            verdict.race->site);
    } else if (verdict.in_step) {
        count(Mistake::in_step, site, [&](const Explanations& say) { return say.in_step(access, variable); });
    }
    // CUB reads padding, and throws it away.
    if (reads_unset(access, verdict.unset_bytes) &&
        !(site.is(Site::in_toolkit) && site.kind == Site::Kind::read)) {
        count(Mistake::unset_shared, site,
              [&](const Explanations& say) { return say.unset_shared(access, variable); });
    }
}

void BlockChecker::arrive_at_barrier(std::uint32_t number) {
    waiting_[number % waiting_.size()].set(context_.rank);
}

// The first thread to go on speaks for all that waited with it, none of which has moved yet.
void BlockChecker::leave_barrier(std::uint32_t number, bool awaits_all) {
    if (!waiting_[number % waiting_.size()][context_.rank]) {
        return;
    }
    const auto waiting = std::exchange(waiting_[number % waiting_.size()], {});
    if (awaits_all) {
        check_attendance(waiting);
        history_.synchronize_block();
        patterns_.end_stretch();
        return;
    }
    ranks_.clear();
    for (std::uint32_t rank = 0; rank < launch_->block_threads(); ++rank) {
        if (waiting[rank]) {
            ranks_.push_back(static_cast<std::uint16_t>(rank));
        }
    }
    history_.synchronize(ranks_);
}

void BlockChecker::check_attendance(const RankSet& waiting) {
    const std::optional<Absence> absence =
        attendance_.take(std::span(last_sites_).first(launch_->block_threads()), waiting, &last_site());
    if (!absence || is_out_of_step_) {
        return;
    }
    is_out_of_step_ = !absence->has_returned;
    count(Mistake::barrier, absence->has_returned ? *absence->elsewhere : *absence->barrier,
          [&](const Explanations& say) {
              return absence->has_returned ? say.early_return(*absence) : say.skipped_barrier(*absence);
          });
}

// As at a barrier, the first lane to go on speaks for all.
void BlockChecker::leave_warp_call(Lanes lanes) {
    const std::uint32_t warp = context_.rank / warp_size;
    const Lanes own = Lanes{1} << context_.rank % warp_size;
    if ((resuming_[warp] & own) == 0) {
        resuming_[warp] |= lanes;
        ranks_.clear();
        for_each_lane(lanes | own, [&](std::uint32_t lane) {
            ranks_.push_back(static_cast<std::uint16_t>(warp * warp_size + lane));
        });
        history_.synchronize(ranks_);
    }
    resuming_[warp] &= ~own;
}

const Site& BlockChecker::last_site() const {
    const Site* site = last_sites_[context_.rank % most_block_threads];
    return site != nullptr ? *site : *launch_->checks->start;
}

void BlockChecker::note_allocation(Span span) {
    launch_->checker->with_kernel_allocations([&](Allocations& all) { all.add(span, line_of(last_site())); });
}

void BlockChecker::note_release(Address start) {
    launch_->checker->with_kernel_allocations(
        [&](Allocations& all) { all.release(start, line_of(last_site())); });
}

void BlockChecker::note_fault(Status status, const std::string& detail) {
    launch_->checker->add(Explanations::fault(last_site(), status, detail), block_);
}

} // namespace warproom::gpu::cpu
