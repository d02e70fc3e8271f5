#include "fuzzer.hpp"

#include "core/protocol/data_path.hpp"
#include "gpu/calls/frames.hpp"

using namespace warproom;
using namespace warproom::gpu;

namespace {

/// The input is refused, or gives a message that survives being sent again.
template <class Message>
void decode_as(ByteView input) {
    Bytes again;
    try {
        again = wire::encode(wire::decode<Message>(input));
    } catch (const Failure& failure) {
        require(failure.cause() == Cause::protocol);
        return;
    }
    // The bytes themselves may differ, as any byte but 0 reads as true.
    require(again.size() == input.size() && wire::encode(wire::decode<Message>(again)) == again);
}

constexpr std::array decoders{
    decode_as<AdmissionRequest>, decode_as<AdmissionReply>, decode_as<RunReport>,    decode_as<Knock>,
    decode_as<KnockReply>,       decode_as<WorkerOrder>,    decode_as<WorkerNotice>, decode_as<Reply>,
    decode_as<Welcome>,          decode_as<Symbol>,         decode_as<Transfer>,     decode_as<LaneDownload>,
    decode_as<KernelFacts>,      decode_as<LaunchShape>,    decode_as<Variable>,     decode_as<MemoryInfo>,
    decode_as<ByteView>};

} // namespace

/// The first byte chooses the message.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    if (size > 0) {
        decoders.at(data[0] % decoders.size())(std::as_bytes(std::span(data + 1, size - 1)));
    }
    return 0;
}
