// The functions of Native.java. That side sees to it that a handle is open and in one thread's hands, and
// that an array is of its element's type.

#include "gpu/workloads/compute/device.hpp"
#include "gpu/workloads/compute/lab_engine.hpp"
#include "gpu/workloads/compute/wide_copy.hpp"

#include <jni.h>

#include <bit>

namespace warproom::compute {
namespace {

constexpr jint wrong_argument = -1;

jbyteArray to_java(JNIEnv* java, const std::string& text) {
    const auto size = static_cast<jsize>(text.size());
    jbyteArray array = java->NewByteArray(size);
    if (array != nullptr) {
        java->SetByteArrayRegion(array, 0, size, reinterpret_cast<const jbyte*>(text.data()));
    }
    return array;
}

std::string text_of(JNIEnv* java, jbyteArray array) {
    std::string text(java->GetArrayLength(array), '\0');
    java->GetByteArrayRegion(array, 0, static_cast<jsize>(text.size()),
                             reinterpret_cast<jbyte*>(text.data()));
    return text;
}

/// Wherever a step fails, the JVM has an exception of its own waiting.
void throw_in_java(JNIEnv* java, jint reason, const std::string& message) {
    jclass type = java->FindClass("warproom/WarproomException");
    jmethodID make =
        type != nullptr ? java->GetStaticMethodID(type, "of", "(I[B)Ljava/lang/RuntimeException;") : nullptr;
    jbyteArray text = make != nullptr ? to_java(java, message) : nullptr;
    jobject made = text != nullptr ? java->CallStaticObjectMethod(type, make, reason, text) : nullptr;
    if (java->ExceptionCheck() == JNI_FALSE) {
        java->Throw(static_cast<jthrowable>(made));
    }
}

/// No C++ exception may reach the JVM.
template <class Work>
auto guarded(JNIEnv* java, const Work& work) -> decltype(work()) {
    try {
        return work();
    } catch (const DeviceFailure& failure) {
        throw_in_java(java, static_cast<jint>(failure.reason()), failure.what());
    } catch (const Failure& failure) {
        throw_in_java(java,
                      failure.cause() == Cause::bad_input ? wrong_argument
                                                          : static_cast<jint>(Reason::unavailable),
                      failure.what());
    } catch (const std::bad_alloc&) {
        throw_in_java(java, static_cast<jint>(Reason::out_of_memory), "This PC is out of memory.");
    } catch (const std::exception& failure) {
        throw_in_java(java, static_cast<jint>(Reason::unavailable), failure.what());
    }
    return decltype(work())();
}

Device& device_at(jlong handle) {
    return *reinterpret_cast<Device*>(handle);
}

/// An array is copied part by part: pinning it for a whole transfer would stop the collector for as long.
struct JavaArray {
    JNIEnv* java;
    Element element;
    jarray array;

    std::size_t bytes() const { return size_of(element) * java->GetArrayLength(array); }

    void copy(std::size_t offset, std::byte* part, std::size_t size, bool is_from_java) const {
        void* elements = java->GetPrimitiveArrayCritical(array, nullptr);
        if (elements == nullptr) {
            java->ExceptionClear();
            throw std::bad_alloc();
        }
        std::byte* place = static_cast<std::byte*>(elements) + offset;
        wide_copy({is_from_java ? place : part, size}, is_from_java ? part : place);
        java->ReleasePrimitiveArrayCritical(array, elements, is_from_java ? JNI_ABORT : 0);
    }
};

Argument argument_of(jbyte kind, jlong bits) {
    switch (kind) {
    case 0:
        return static_cast<Buffer>(bits);
    case 1:
        return static_cast<std::int32_t>(bits);
    case 2:
        return std::int64_t{bits};
    case 3:
        return std::bit_cast<float>(static_cast<std::int32_t>(bits));
    default:
        return std::bit_cast<double>(bits);
    }
}

Range range_of(JNIEnv* java, jintArray size, jintArray group) {
    Range range{static_cast<std::uint8_t>(java->GetArrayLength(size))};
    java->GetIntArrayRegion(size, 0, range.dimensions, reinterpret_cast<jint*>(range.size.data()));
    if (java->GetArrayLength(group) != 0) {
        range.group.fill(1);
        java->GetIntArrayRegion(group, 0, range.dimensions, reinterpret_cast<jint*>(range.group.data()));
    }
    return range;
}

} // namespace

// javac writes these declarations, so a definition that differs from Native.java does not compile.
#include "warproom_Native.h"

#define NATIVE(Result, name, ...)                                                                            \
    extern "C" Result Java_warproom_Native_##name([[maybe_unused]] JNIEnv* java, jclass, __VA_ARGS__)

NATIVE(jlong, open, jint backend, jbyteArray device, jbyteArray program, jbyteArray task,
       jbyteArray command) {
    return guarded(java, [&] {
        const Choice choice{backend < 0 ? std::nullopt : std::optional(static_cast<Backend>(backend)),
                            text_of(java, device), text_of(java, program), text_of(java, task),
                            text_of(java, command)};
        return reinterpret_cast<jlong>(new Device(open_engine(choice)));
    });
}

NATIVE(void, abandon, jlong handle) {
    device_at(handle).abandon();
}

NATIVE(void, close, jlong handle) {
    delete &device_at(handle);
}

NATIVE(jint, backend, jlong handle) {
    return static_cast<jint>(device_at(handle).description().backend);
}

NATIVE(jbyteArray, label, jlong handle) {
    return to_java(java, device_at(handle).description().label);
}

NATIVE(jbyteArray, name, jlong handle) {
    return to_java(java, device_at(handle).description().name);
}

NATIVE(jlong, allocate, jlong handle, jint element, jint length) {
    return guarded(java, [&] {
        return static_cast<jlong>(device_at(handle).allocate(static_cast<Element>(element), length));
    });
}

NATIVE(void, release, jlong handle, jlong buffer) {
    guarded(java, [&] { device_at(handle).release(static_cast<Buffer>(buffer)); });
}

NATIVE(void, write, jlong handle, jlong buffer, jint element, jobject array) {
    const JavaArray from{java, static_cast<Element>(element), static_cast<jarray>(array)};
    guarded(java, [&] {
        device_at(handle).write_from(static_cast<Buffer>(buffer), from.bytes(),
                                     [&](std::size_t offset, std::span<std::byte> part) {
                                         from.copy(offset, part.data(), part.size(), true);
                                     });
    });
}

NATIVE(void, read, jlong handle, jlong buffer, jint element, jobject array) {
    const JavaArray into{java, static_cast<Element>(element), static_cast<jarray>(array)};
    guarded(java, [&] {
        device_at(handle).read_into(static_cast<Buffer>(buffer), into.bytes(),
                                    [&](std::size_t offset, std::span<const std::byte> part) {
                                        into.copy(offset, const_cast<std::byte*>(part.data()), part.size(),
                                                  false);
                                    });
    });
}

NATIVE(jdouble, sort, jlong handle, jlong buffer) {
    return guarded(java, [&] { return device_at(handle).sort(static_cast<Buffer>(buffer)); });
}

NATIVE(jdouble, multiply, jlong handle, jlong a, jlong b, jlong c, jint rows, jint inner, jint columns) {
    return guarded(java, [&] {
        return device_at(handle).multiply(
            static_cast<Buffer>(a), static_cast<Buffer>(b), static_cast<Buffer>(c),
            {static_cast<std::uint32_t>(rows), static_cast<std::uint32_t>(inner),
             static_cast<std::uint32_t>(columns)});
    });
}

NATIVE(jlong, define, jlong handle, jbyteArray name, jbyteArray source) {
    return guarded(java, [&] {
        return static_cast<jlong>(device_at(handle).define(text_of(java, name), text_of(java, source)));
    });
}

NATIVE(jdouble, run, jlong handle, jlong operation, jintArray size, jintArray group, jbyteArray kinds,
       jlongArray bits) {
    return guarded(java, [&] {
        std::vector<Argument> arguments;
        for (const char kind : text_of(java, kinds)) {
            jlong value = 0;
            java->GetLongArrayRegion(bits, static_cast<jsize>(arguments.size()), 1, &value);
            arguments.push_back(argument_of(kind, value));
        }
        return device_at(handle).run(static_cast<Operation>(operation), range_of(java, size, group),
                                     arguments);
    });
}

} // namespace warproom::compute
