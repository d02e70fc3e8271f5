#include "gpu/devices/cpu/checker/explanations.hpp"

#include "gpu/devices/cpu/launch.hpp"

#include <cstring>

namespace warproom::gpu::cpu {
namespace {

using std::to_string;

Finding mistake(const Site& site, const std::string& title, std::string example, std::string remedy) {
    const SourceLine where = line_of(site);
    return {title + " " + where.text(), false, where, title, std::move(example), std::move(remedy)};
}

Finding advice(const Site& site, const std::string& title, std::string example, std::string remedy) {
    Finding finding = mistake(site, title, std::move(example), std::move(remedy));
    finding.is_advice = true;
    return finding;
}

Finding noted(Finding finding, const SourceLine& where, std::string text) {
    if (!where.file.empty()) {
        finding.note = {where, std::move(text)};
    }
    return finding;
}

std::string verb(const Site& site) {
    return site.kind == Site::Kind::read ? "read" : site.kind == Site::Kind::write ? "wrote" : "updated";
}

std::string quoted(const std::string& name) {
    return "'" + name + "'";
}

std::string bytes_text(std::uint64_t count) {
    return to_string(count) + (count == 1 ? " byte" : " bytes");
}

/// "bytes 8 to 11"
std::string range(const Access& access, Span within) {
    const auto first = static_cast<std::int64_t>(access.address - within.start);
    const auto last = static_cast<std::int64_t>(access.address - within.start + access.size - 1);
    return access.size == 1 ? "byte " + to_string(first)
                            : "bytes " + to_string(first) + " to " + to_string(last);
}

/// Students think in elements. The size of the access is the best guess at theirs.
std::string as_index(const Access& access, Span within) {
    const auto offset = static_cast<std::int64_t>(access.address - within.start);
    const auto size = static_cast<std::int64_t>(access.size);
    if (size <= 1 || offset % size != 0 || within.size < access.size) {
        return "";
    }
    return " In elements of " + bytes_text(access.size) + ", that is index " + to_string(offset / size) +
           ", and the valid ones are 0 to " + to_string(within.size / access.size - 1) + ".";
}

std::string overrun(const Access& access, Span within, const std::string& name) {
    return " " + range(access, within) + " of " + name + ", which has " + bytes_text(within.size) + "." +
           as_index(access, within);
}

} // namespace

SourceLine line_of(const Site& site) {
    return {site.file, site.line};
}

std::string Explanations::thread(std::uint32_t rank) const {
    return "thread " + text_of(context_.thread_indices[rank]);
}

std::string Explanations::culprit(std::uint32_t rank) const {
    return std::string("In kernel ") + kernel_ + ", " + thread(rank) + " of block " +
           text_of(context_.block_index);
}

std::string Explanations::deed(const Access& access) const {
    return culprit(context_.rank) + " " + verb(access.site);
}

Finding Explanations::outside_allocation(const Access& access, const Allocation& allocation) const {
    return noted(
        mistake(access.site, "out of bounds in global memory",
                deed(access) + overrun(access, allocation, "an allocation"),
                access.address < allocation.start
                    ? "The index is negative. Threads at the edge need a guard, such as `if (i > 0)`."
                    : "A grid often has more threads than there are elements: guard the access with "
                      "`if (i < n)`. Check too that the size allocated is n * sizeof(element)."),
        allocation.made, "that memory was allocated here");
}

Finding Explanations::outside_variable(const Access& access, Span variable, const std::string& name) const {
    return mistake(access.site,
                   name.empty() ? "out of bounds in a local array" : "out of bounds in global memory",
                   deed(access) + overrun(access, variable, name.empty() ? "a local array" : quoted(name)),
                   "Keep the index below the array's length, or declare the array larger.");
}

Finding Explanations::outside_shared(const Access& access, const SharedVariable& variable) const {
    return mistake(
        access.site, "out of bounds in shared memory",
        deed(access) + overrun(access, variable, quoted(variable.name)),
        variable.is_dynamic
            ? "An extern __shared__ array gets its size, in bytes, from the launch: <<<blocks, threads, "
              "count * sizeof(element)>>>. Check that, and the index."
            : "Each block has its own array, so index it by threadIdx, not by the global index. It "
              "needs room for all of the block's threads, and for any halo.");
}

Finding Explanations::freed(const Access& access, const Allocation& allocation) const {
    return noted(
        mistake(access.site, "use after free",
                deed(access) + " " + range(access, allocation) + " of an allocation that had been freed.",
                "Freed memory may hold anything, or be another allocation's. Free it only after the last "
                "kernel that uses it."),
        *allocation.freed, "that memory was freed here");
}

Finding Explanations::not_device_memory(const Access& access) const {
    if (access.base < heap_page || access.address < heap_page) {
        return mistake(
            access.site, "null pointer in a kernel", deed(access) + " through a null pointer.",
            "Check that cudaMalloc was called for this pointer, and returned cudaSuccess. A function "
            "that allocates for its caller must take the pointer by reference.");
    }
    return mistake(
        access.site, "host pointer in a kernel",
        deed(access) + " through a pointer that does not lead to device memory.",
        "A kernel cannot reach the host's arrays, whether from malloc, new, a vector or the stack, "
        "even through a pointer inside a struct. Get memory from cudaMalloc, copy the data there with "
        "cudaMemcpy, and pass that pointer; or use cudaMallocManaged.");
}

Finding Explanations::unset(const Access& access, const Allocation& allocation) const {
    return noted(
        mistake(access.site, "uninitialised device memory",
                deed(access) + " " + range(access, allocation) + " of an allocation of " +
                    bytes_text(allocation.size) + ", before anything was stored there.",
                "New memory may hold anything. Fill all of it first with cudaMemcpy, cudaMemset or a "
                "kernel; their sizes are in bytes. `+=` and atomicAdd read the old value too."),
        allocation.made, "that memory was allocated here");
}

Finding Explanations::unset_shared(const Access& access, const SharedVariable& variable) const {
    return mistake(
        access.site, "uninitialised shared memory",
        deed(access) + " " + range(access, variable) + " of " + quoted(variable.name) +
            ", before any thread of the block had stored anything there.",
        "Shared memory starts with whatever the last block left. Set every element that will be read, "
        "to 0 where there is no data for it, and then call __syncthreads().");
}

Finding Explanations::race(const Access& access, const SharedVariable& variable,
                           SharedHistory::Visit earlier) const {
    // Whichever came first here, the reader is the one that gets the wrong value.
    SharedHistory::Visit first{&access.site, 0, context_.rank};
    SharedHistory::Visit second = earlier;
    if (second.site->kind == Site::Kind::read) {
        std::swap(first, second);
    }
    const auto [one, other] = std::minmax({line_of(*first.site), line_of(*second.site)});
    Finding finding = mistake(
        *first.site, "shared-memory race",
        culprit(first.rank) + " " + verb(*first.site) + " " + range(access, variable) + " of " +
            quoted(variable.name) + ", and " + thread(second.rank) + " " + verb(*second.site) +
            " there with no barrier in between. On a GPU either may come first.",
        one == other
            ? "If threads add to one place, use atomicAdd. If each reads a neighbour's element, read it "
              "into a variable, call __syncthreads(), write, and call it again. Otherwise give each "
              "thread an element of its own."
            : "Put __syncthreads() between the two lines. A loop needs a second one at its end, before "
              "the next round overwrites the data.");
    finding.key = "race " + one.text() + " " + other.text();
    return noted(std::move(finding), line_of(*second.site),
                 thread(second.rank) + " " + verb(*second.site) + " it here");
}

Finding Explanations::in_step(const Access& access, const SharedVariable& variable) const {
    Finding finding =
        advice(access.site, "counts on a warp moving in step",
               std::string("In kernel ") + kernel_ +
                   ", the threads of a warp pass values through the volatile " + quoted(variable.name) +
                   " without synchronising. That works here, but GPUs since Volta do not promise it.",
               "Put __syncwarp() between each read and write, or use __shfl_down_sync.");
    // An unrolled reduction has six such lines, and one remedy.
    finding.key =
        finding.title + " " + access.site.file + " " + std::string(kernel_, std::strcspn(kernel_, "<"));
    return finding;
}

Finding Explanations::skipped_barrier(const Absence& absence) const {
    const std::uint32_t threads = context_.block_size.x * context_.block_size.y * context_.block_size.z;
    const Finding finding = mistake(
        *absence.barrier, "barrier skipped by some threads",
        culprit(absence.rank) + " did not come to this barrier, where " + to_string(absence.present) +
            " of the block's " + to_string(threads) +
            " threads waited. A GPU may hang, or let them go too soon.",
        "Every thread of the block must reach the same __syncthreads(), equally often. Move it out of "
        "any `if` or loop whose condition differs between threads.");
    return absence.elsewhere == nullptr
               ? finding
               : noted(finding, line_of(*absence.elsewhere), "that thread waited here instead");
}

Finding Explanations::early_return(const Absence& absence) const {
    Finding finding =
        advice(*absence.elsewhere, "return before a barrier",
               culprit(absence.rank) +
                   " returned while others went on to a barrier. Today's GPUs do not wait for it, "
                   "but nor does it do its share, such as loading a tile.",
               "It is safer to keep every thread to the end, and guard only its reads and writes.");
    return noted(std::move(finding), line_of(*absence.barrier), "the others waited here");
}

Finding Explanations::slow(const AccessPatterns::Slow& pattern) const {
    const auto mean = [](std::uint64_t sum, std::uint64_t count) {
        return to_string((sum + count / 2) / count);
    };
    const std::string subject = std::string("In kernel ") + kernel_ + ", a warp's " +
                                (pattern.site->kind == Site::Kind::read ? "read" : "write");
    if (pattern.is_shared) {
        return advice(
            *pattern.site, "bank conflict",
            subject + " of shared memory takes " + mean(pattern.cost, pattern.least) +
                " turns instead of 1, because its threads want different words of the same bank.",
            "There are 32 banks, and consecutive words lie in consecutive ones. Let neighbouring threads "
            "use neighbouring elements, or pad each row, as in tile[32][33].");
    }
    return advice(
        *pattern.site, "uncoalesced access",
        subject + " of global memory touches " + mean(pattern.cost, pattern.slow_requests) + " pieces of " +
            bytes_text(AccessPatterns::sector_size) + ", where " +
            mean(pattern.least, pattern.slow_requests) + " would hold the data.",
        "It is fastest when neighbouring threads use neighbouring elements: let threadIdx.x choose the "
        "column, not the row, or pass the data through shared memory.");
}

Finding Explanations::fault(const Site& site, Status status, const std::string& detail) {
    return mistake(site, status == cudaErrorAssert ? "failed assertion" : "kernel stopped", detail,
                   "That ended the kernel, and no later one ran.");
}

} // namespace warproom::gpu::cpu
