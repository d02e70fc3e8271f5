#include "gpu/client/trace_writer.hpp"

#include <sys/mman.h>
#include <unistd.h>

namespace warproom::gpu {

int TraceWriter::open() {
    const int descriptor = ::memfd_create("warproom-trace", MFD_CLOEXEC);
    if (descriptor >= 0 && ::ftruncate(descriptor, sizeof(Trace)) == 0) {
        void* memory = ::mmap(nullptr, sizeof(Trace), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
        trace_ = memory == MAP_FAILED ? nullptr : static_cast<Trace*>(memory);
    }
    return descriptor;
}

TraceEntry* TraceWriter::add(std::string_view name) {
    if (trace_ == nullptr) {
        return nullptr;
    }
    if (trace_->entry_count == Trace::most_entries) {
        ++trace_->left_out;
        return nullptr;
    }
    auto known = names_.find(name);
    if (known == names_.end() && name.size() < trace_->names.size() - name_bytes_) {
        known = names_.emplace(name, name_bytes_).first;
        name_bytes_ += name.copy(trace_->names.data() + name_bytes_, name.size()) + 1;
    }
    TraceEntry& entry = trace_->entries[trace_->entry_count++];
    entry.name = known == names_.end() ? 0 : known->second;
    return &entry;
}

void TraceWriter::add_spells(std::span<const BusySpell> spells) {
    for (const BusySpell& spell : spells) {
        if (trace_ != nullptr && trace_->spell_count < Trace::most_spells) {
            trace_->spells[trace_->spell_count++] = spell;
        }
    }
}

} // namespace warproom::gpu
