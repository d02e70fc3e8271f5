#pragma once

#include "gpu/devices/cuda/handles.hpp"
#include "gpu/devices/cuda/progress_marks.hpp"
#include "gpu/devices/device.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

namespace warproom::gpu {

/// The part of a GPU's Device that orders work and knows whether any is left: streams, events and graphs.
class CudaStreams : public Device {
public:
    Status create_stream(StreamId stream, unsigned flags) override {
        return add_handle(streams_, stream, flags, driver_.cuStreamCreate);
    }

    Status destroy_stream(StreamId stream) override {
        if (stream == StreamId{} || !streams_.contains(stream) || is_recording(streams_[stream])) {
            return cudaErrorInvalidResourceHandle;
        }
        // Its work goes on, and `query` must still be able to ask about it.
        retired_streams_.push_back(streams_.extract(stream).mapped());
        const Status status = query();
        return status == cudaErrorNotReady ? cudaSuccess : status;
    }

    Status query_stream(StreamId stream) override {
        return with_handle(streams_, stream, driver_.cuStreamQuery);
    }

    Status synchronize_stream(StreamId stream) override {
        return with_handle(streams_, stream, [&](CUstream handle) {
            const CUresult result = driver_.cuStreamSynchronize(handle);
            if (result == CUDA_SUCCESS) {
                std::erase(working_streams_, handle);
            }
            return result;
        });
    }

    Status wait_for_event(StreamId stream, EventId event) override {
        return with_handle(events_, event, [&](CUevent handle) {
            return queue(stream, [&](CUstream on) { return driver_.cuStreamWaitEvent(on, handle, 0); });
        });
    }

    Status create_event(EventId event, unsigned flags) override {
        return add_handle(events_, event, flags, driver_.cuEventCreate);
    }

    Status destroy_event(EventId event) override {
        const Status status = with_handle(events_, event, driver_.cuEventDestroy);
        events_.erase(event);
        return status;
    }

    Status record_event(EventId event, StreamId stream) override {
        return with_handle(events_, event, [&](CUevent handle) {
            return queue(stream, [&](CUstream on) { return driver_.cuEventRecord(handle, on); });
        });
    }

    Status query_event(EventId event) override { return with_handle(events_, event, driver_.cuEventQuery); }

    Status synchronize_event(EventId event) override {
        return with_handle(events_, event, driver_.cuEventSynchronize);
    }

    Status elapsed_milliseconds(float& elapsed, EventId start, EventId end) override {
        return with_handle(events_, start, [&](CUevent first) {
            return with_handle(events_, end, [&](CUevent last) {
                return driver_.cuEventElapsedTime(&elapsed, first, last);
            });
        });
    }

    Status begin_graph(StreamId stream) override {
        if (recording_ != nullptr) {
            return cudaErrorIllegalState;
        }
        return with_handle(streams_, stream, [&](CUstream handle) {
            // In this mode other calls, and other threads, go on as they would.
            const CUresult result = driver_.cuStreamBeginCapture(handle, CU_STREAM_CAPTURE_MODE_RELAXED);
            recording_ = result == CUDA_SUCCESS ? handle : nullptr;
            return result;
        });
    }

    Status end_graph(GraphId graph) override {
        if (recording_ == nullptr) {
            return cudaErrorIllegalState;
        }
        CUgraph recorded = nullptr;
        if (const CUresult result =
                driver_.cuStreamEndCapture(std::exchange(recording_, nullptr), &recorded)) {
            return status_of(result);
        }
        const Status status = add_handle(graphs_, graph, 0, [&](CUgraphExec* made, unsigned flags) {
            return driver_.cuGraphInstantiateWithFlags(made, recorded, flags);
        });
        driver_.cuGraphDestroy(recorded);
        return status;
    }

    Status launch_graph(GraphId graph, StreamId stream) override {
        return with_handle(graphs_, graph, [&](CUgraphExec handle) {
            return queue_marked(reinterpret_cast<ProgressMarks::Kind>(handle), stream,
                                [&](CUstream on) { return driver_.cuGraphLaunch(handle, on); });
        });
    }

    Status destroy_graph(GraphId graph) override {
        const Status status = with_handle(graphs_, graph, driver_.cuGraphExecDestroy);
        graphs_.erase(graph);
        return status;
    }

    Status query() override {
        while (!working_streams_.empty()) {
            if (const CUresult result = driver_.cuStreamQuery(working_streams_.back())) {
                return status_of(result);
            }
            working_streams_.pop_back();
        }
        destroy_retired_streams();
        marks_.note_idle();
        return cudaSuccess;
    }

    std::uint64_t work_done() const override { return marks_.latest(); }

    Status synchronize() override {
        const CUresult result = driver_.cuCtxSynchronize();
        if (result == CUDA_SUCCESS) {
            working_streams_.clear();
            marks_.note_idle();
        }
        return status_of(result);
    }

protected:
    /// In the current context.
    explicit CudaStreams(const Driver& driver) : driver_(driver), marks_(driver) {}

    template <class Work>
    Status queue(StreamId stream, const Work& work) {
        return with_handle(streams_, stream, [&](CUstream handle) {
            if (!is_recording(handle) &&
                std::ranges::find(working_streams_, handle) == working_streams_.end()) {
                working_streams_.push_back(handle);
            }
            return work(handle);
        });
    }

    template <class Work>
    Status queue_marked(ProgressMarks::Kind kind, StreamId stream, const Work& work) {
        return queue(stream, [&](CUstream on) {
            if (!is_recording(on)) {
                marks_.before(kind, on);
            }
            return work(on);
        });
    }

    /// The device must be idle.
    Status clear_streams() {
        FirstFailure check;
        for (const auto& [id, graph] : std::exchange(graphs_, {})) {
            check(driver_.cuGraphExecDestroy(graph));
        }
        for (const auto& [id, stream] : std::exchange(streams_, {{StreamId{}, nullptr}})) {
            check(stream != nullptr ? driver_.cuStreamDestroy(stream) : CUDA_SUCCESS);
        }
        destroy_retired_streams();
        for (const auto& [id, event] : std::exchange(events_, {})) {
            check(driver_.cuEventDestroy(event));
        }
        return check.status;
    }

private:
    bool is_recording(CUstream stream) const { return recording_ != nullptr && stream == recording_; }

    void destroy_retired_streams() {
        for (CUstream stream : std::exchange(retired_streams_, {})) {
            driver_.cuStreamDestroy(stream);
        }
    }

    const Driver& driver_;
    ProgressMarks marks_;
    std::unordered_map<StreamId, CUstream> streams_{{StreamId{}, nullptr}};
    std::vector<CUstream> working_streams_; ///< given work, and not since seen idle
    std::vector<CUstream> retired_streams_;
    std::unordered_map<EventId, CUevent> events_;
    std::unordered_map<GraphId, CUgraphExec> graphs_;
    CUstream recording_ = nullptr;
};

} // namespace warproom::gpu
