// The host's part of the CUDA engine: it queues steps in batches, and makes room when one asks for it.

#include "gpu/workloads/psystem/cuda/cuda_engine.hpp"

#include "gpu/workloads/psystem/cuda/application.cuh"
#include "gpu/workloads/psystem/cuda/census.cuh"
#include "gpu/workloads/psystem/cuda/storage.cuh"

#include <chrono>

namespace warproom::psystem {
namespace {

using namespace device;
using Clock = std::chrono::steady_clock;

/// While the host reads one batch's tallies the device works on the next, so a round trip delays nothing.
constexpr unsigned longest_batch = 8;
/// The lab ends a run whose device stays busy for seconds, so it is left to finish this often.
constexpr std::chrono::milliseconds longest_stint{200};
constexpr unsigned blocks_a_multiprocessor = 4;
/// Each of the two Stores starts with about this much.
constexpr Total first_bytes = Total{64} << 20U;

/// Steps that are queued together.
struct Batch {
    Tally* tallies = nullptr; ///< for the step before them, and then for each
    Event done;
    unsigned steps = 0; ///< 0 unless it is under way
};

class CudaEngine final : public Engine {
public:
    CudaEngine(const System& system, const Settings& settings)
        : table_(system, settings.seed.has_value()), height_(heights_of(system).front()),
          stress_(settings.stress) {
        ongoing().membranes = system.membranes.size();
        step_.seed = settings.seed.value_or(0);
        step_.is_seeded = settings.seed.has_value();
        step_.always_tidies = table_.shares_copies;
        step_.object_bits = table_.object_bits;
        int multiprocessors = 0;
        check(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0));
        most_blocks_ = multiprocessors * blocks_a_multiprocessor;
        try {
            std::size_t free = 0;
            std::size_t total = 0;
            check(cudaMemGetInfo(&free, &total));
            // Allocations are rounded up, and the driver needs some memory of its own.
            budget_ = std::min<Total>(free - free / 64, settings.memory != 0 ? settings.memory : free);
            set_up(FirstStore(system, table_));
        } catch (const std::bad_alloc&) {
            throw out_of_memory();
        }
    }

    void advance(std::uint64_t steps) override {
        const std::uint64_t start = progress().steps;
        try {
            while (!progress().halted && progress().steps - start < steps) {
                run_stint(steps - (progress().steps - start));
            }
        } catch (const std::bad_alloc&) {
            throw out_of_memory();
        }
        if (!progress().halted) {
            Batch& batch = batches_[0];
            begin(batch, nullptr);
            select(0, batch.tallies + 1);
            look_at_skin<<<blocks(), block_size>>>(step_);
            check(cudaGetLastError());
            has_stale_claims_ = true;
            ongoing().halted = download(step_.tally, 1).front().applies_a_rule == 0;
        }
    }

    std::vector<Membrane> membranes(Position first, std::uint64_t count) override {
        const std::uint64_t left =
            progress().membranes - std::min<std::uint64_t>(first, progress().membranes);
        return read_membranes(current().store, table_, first, static_cast<Position>(std::min(count, left)));
    }

    Census census() override {
        check(cudaMemsetAsync(state_counts_, 0, table_.states() * sizeof(StateCount)));
        take_census<<<blocks(), block_size>>>(current().store, static_cast<Position>(used_.membranes),
                                              table_.object_bits, state_counts_);
        std::vector<Group> groups;
        __uint128_t objects = 0;
        for (const StateCount& count : download(state_counts_, table_.states())) {
            groups.push_back(
                {.membranes = count.membranes, .first = static_cast<Position>(~count.inverted_first)});
            objects += (__uint128_t{count.high} << 32U) + count.low;
        }
        return {table_.name_groups(groups), static_cast<double>(objects)};
    }

private:
    Storage& current(unsigned steps_ahead = 0) { return storages_[(progress().steps + steps_ahead) % 2]; }
    Storage& spare() { return current(1); }

    /// Kernels loop over what there is, as the host does not know how many membranes a queued step will find.
    unsigned blocks() {
        const Total threads = std::max(storages_[0].shape.room.membranes, storages_[1].shape.room.membranes);
        return static_cast<unsigned>(std::min<Total>(most_blocks_, threads / block_size + 1));
    }

    template <class Visit>
    void for_each_rule_array(const Visit& visit) {
        visit(table_.moves, step_.rules.moves);
        visit(table_.listed, step_.rules.listed);
        visit(table_.products, step_.rules.products);
        visit(table_.send_ins_of, step_.rules.send_ins_of);
        visit(table_.send_ins, step_.rules.send_ins);
    }

    void set_up(const FirstStore& first) {
        used_ = first.shape.room;
        needed_ = first.shape;
        is_wide_ = current().store.is_wide = first.is_wide;
        if (!stress_) {
            const Total bytes = std::min(first_bytes, budget_ / 64);
            least_ = {bytes / 512, bytes / 512, used_.tables > 0 ? bytes / 4096 : 0};
        }
        plan_room();
        Total rule_bytes = 0;
        first_memory_ = allocate([&](Carver& carver) {
            for_each_rule_array(
                [&]<class Element>(const std::vector<Element>& elements, const Element*& view) {
                    view = carver.take<Element>(elements.size());
                });
            rule_bytes = carver.bytes();
            step_.block_totals = carver.take<Total>(most_blocks_);
            state_counts_ = carver.take<StateCount>(table_.states());
            for (unsigned each = 0; each < 2; ++each) {
                batches_[each].tallies = carver.take<Tally>(longest_batch + 1);
                storages_[each].shape = wanted_;
                storages_[each].carve(carver);
            }
        });
        budget_ -= std::min(budget_, rule_bytes + 2 * Storage::bytes_for(wanted_));

        std::vector<char> rules(rule_bytes);
        for_each_rule_array([&](const auto& elements, const auto* view) {
            std::copy_n(reinterpret_cast<const char*>(elements.data()), elements.size() * sizeof *view,
                        rules.begin() + (reinterpret_cast<const char*>(view) - first_memory_.get()));
        });
        upload(first_memory_.get(), rules);
        step_.rules.objects = table_.objects;
        const Store& store = current().store;
        upload(store.records, first.records);
        upload(store.cells, first.cells);
        check(cudaMemsetAsync(store.tables.slots, 0, store.tables.slots_in(used_.tables) * sizeof(Slot)));
        upload(store.tables.slots, first.slots);

        cudaStream_t stream = nullptr;
        check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
        reading_.reset(stream);
        for (Batch& batch : batches_) {
            cudaEvent_t event = nullptr;
            check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
            batch.done.reset(event);
        }
        // Through the forwarder all this is only queued, and a failure would appear in the first step.
        check(cudaDeviceSynchronize());
    }

    /// Allows for as much growth as leaves room for the other Store to do likewise.
    void plan_room() {
        if (needed_.room.membranes > most_membranes || needed_.room.stripes > most_stripes) {
            throw std::bad_alloc();
        }
        for (const double growth : {4.0, 2.0, 1.5, 1.25, 1.1, 1.0}) {
            const auto grown = [&](Total need, Total least) {
                const auto size = static_cast<Total>(static_cast<double>(need) * (stress_ ? 1 : growth));
                return std::min(std::max(size, growth > 1 ? least : 0), most_stripes);
            };
            wanted_ = needed_;
            wanted_.room = {grown(needed_.room.membranes, least_.membranes),
                            grown(needed_.room.stripes, least_.stripes),
                            grown(needed_.room.tables, least_.tables)};
            if (Storage::bytes_for(wanted_) <= budget_ / 2) {
                return;
            }
        }
        if (Storage::bytes_for(wanted_) + (current().memory ? Storage::bytes_for(current().shape) : 0) >
            budget_) {
            throw std::bad_alloc();
        }
    }

    bool is_as_wanted(const Storage& storage) const {
        const Shape& shape = storage.shape;
        return shape.room.membranes == wanted_.room.membranes && shape.room.stripes == wanted_.room.stripes &&
               shape.room.tables == wanted_.room.tables && shape.table_size == wanted_.table_size;
    }

    void begin(const Batch& batch, const Tally* last) {
        if (std::exchange(has_stale_claims_, false)) {
            const Tables& tables = current().store.tables;
            withdraw_claims<<<blocks(), block_size>>>(tables.slots, tables.slots_in(used_.tables));
        }
        reset_tallies<<<1, longest_batch + 1>>>(batch.tallies, last, used_);
    }

    /// For all membranes but the skin, in the step that follows `ahead` others that are under way.
    void select(unsigned ahead, Tally* tally) {
        step_.from = current(ahead).store;
        step_.to = current(ahead + 1).store;
        step_.inboxes = current(ahead + 1).inboxes;
        step_.tally = tally;
        step_.number = progress().steps + ahead;
        for (unsigned height = 1; height <= height_; ++height) {
            choose<<<blocks(), block_size>>>(step_, height);
            if (has_scarce_objects_) {
                settle_claims<<<1, block_size>>>(step_, height);
            }
        }
    }

    void queue(Batch& batch, const Batch& before, std::uint64_t steps_left) {
        batch.steps =
            static_cast<unsigned>(std::min<std::uint64_t>(is_slow_ ? 1 : longest_batch, steps_left));
        if (batch.steps == 0) {
            return;
        }
        begin(batch, before.steps > 0 ? before.tallies + before.steps : nullptr);
        for (unsigned index = 0; index < batch.steps; ++index) {
            select(before.steps + index, batch.tallies + 1 + index);
            count_copies<<<blocks(), block_size>>>(step_);
            scatter<<<blocks(), block_size>>>(step_);
            (is_wide_ ? gather<true> : gather<false>)<<<blocks(), block_size>>>(step_);
        }
        check(cudaGetLastError());
        check(cudaEventRecord(batch.done.get()));
    }

    /// False if one of its steps was not taken.
    bool collect(Batch& batch) {
        const Clock::time_point start = Clock::now();
        check(cudaStreamWaitEvent(reading_.get(), batch.done.get()));
        const std::vector<Tally> tallies =
            download(batch.tallies + 1, std::exchange(batch.steps, 0), reading_.get());
        is_slow_ = (Clock::now() - start) / tallies.size() > longest_stint / longest_batch;
        return std::ranges::all_of(tallies, [&](const Tally& tally) { return accept(tally); });
    }

    void run_stint(std::uint64_t steps_left) {
        if (!is_as_wanted(spare())) {
            spare().reshape(wanted_);
        }
        spare().store.is_wide = is_wide_;
        // A Store can be replaced only while it is the spare one.
        if (!is_as_wanted(current()) || current().store.is_wide != is_wide_) {
            steps_left = 1;
        }
        const Clock::time_point end = Clock::now() + longest_stint;
        Batch* older = &batches_[0];
        Batch* newer = &batches_[1];
        newer->steps = 0;
        queue(*older, *newer, steps_left);
        for (; older->steps > 0; std::swap(older, newer)) {
            steps_left -= older->steps;
            queue(*newer, *older, Clock::now() < end ? steps_left : 0);
            if (!collect(*older)) {
                return;
            }
        }
    }

    /// False if the step was not taken.
    bool accept(const Tally& tally) {
        if (tally.applies_a_rule == 0) {
            ongoing().halted = true;
            return false;
        }
        if (tally.troubles != 0) {
            remedy(tally);
            return false;
        }
        if (const ListedRule& rule = table_.listed[rule_of(~tally.inverted_skin_bid)];
            rule.kind == RuleKind::send_out) {
            send_to_environment(table_.multiset(rule.products[0]));
        }
        used_ = tally.next;
        ++ongoing().steps;
        ongoing().membranes = used_.membranes;
        return true;
    }

    void remedy(const Tally& tally) {
        has_stale_claims_ = true;
        if ((tally.troubles & object_is_scarce) != 0) {
            has_scarce_objects_ = true; // and nothing else that this step found can be trusted
            return;
        }
        if ((tally.troubles & overflowed) != 0) {
            throw count_overflow();
        }
        is_wide_ = is_wide_ || (tally.troubles & needs_wide_cells) != 0;
        if ((tally.troubles & table_is_full) != 0) {
            needed_.table_size *= 2;
        }
        if ((tally.troubles & (table_is_full | lacks_room)) != 0) {
            // A step that lacked room for its membranes has not measured their objects.
            needed_.room = {tally.next.membranes, std::max(tally.next.stripes, used_.stripes),
                            std::max(tally.next.tables, used_.tables)};
            plan_room();
        }
    }

    const RuleTable table_;
    const unsigned height_;
    const bool stress_;
    unsigned most_blocks_ = 0;
    Total budget_ = 0;

    DeviceMemory first_memory_;
    Stream reading_;
    Batch batches_[2];
    StateCount* state_counts_ = nullptr;
    Storage storages_[2];
    Step step_{};

    Room used_{}; ///< by the current configuration
    Room least_{};
    Shape needed_;
    Shape wanted_;
    bool is_slow_ = false;
    bool is_wide_ = false;
    bool has_scarce_objects_ = false;
    bool has_stale_claims_ = false;
};

} // namespace

std::string open_cuda_device() {
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, 0));
    // A kernel is loaded at its first launch. This system needs them all.
    const System system{{"#", "a"},
                        {"1"},
                        {{RuleKind::send_in, 0, Charge::neutral, 1, Charge::neutral, {{1, Count{1} << 40U}}}},
                        {{0, 0, Charge::neutral, {{1, 1}}}, {}, {}}};
    make_cuda_engine(system, {.stress = true})->advance(1);
    // Through the forwarder, freeing its memory has only been queued.
    check(cudaDeviceSynchronize());
    return properties.name;
}

std::unique_ptr<Engine> make_cuda_engine(const System& system, const Settings& settings) {
    return std::make_unique<CudaEngine>(system, settings);
}

} // namespace warproom::psystem
