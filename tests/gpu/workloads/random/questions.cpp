#include "questions.hpp"

#include <QFile>
#include <QJsonArray>
#include <QJsonDocument>

#include <algorithm>
#include <bit>
#include <cmath>
#include <random>

namespace warproom::random {
namespace {

std::vector<std::uint32_t> words_of(const QJsonValue& list) {
    std::vector<std::uint32_t> words;
    for (const QJsonValueConstRef word : list.toArray()) {
        words.push_back(static_cast<std::uint32_t>(word.toInteger()));
    }
    return words;
}

Question question_of(std::uint32_t generator, const QJsonObject& entry) {
    std::vector<std::uint32_t> words;
    if (entry["kind"] == "block") {
        words = words_of(entry["counter"]);
        std::ranges::copy(words_of(entry["key"]), std::back_inserter(words));
    } else if (entry["kind"] == "state") {
        words = words_of(entry["state"]);
    } else if (entry["kind"] == "params") {
        words = words_of(QJsonArray{entry["mat1"], entry["mat2"], entry["tmat"]});
        for (const int digit : {24, 16, 8, 0}) {
            words.push_back(entry["characteristic"].toString().mid(digit, 8).toUInt(nullptr, 16));
        }
    }
    const auto number = [&](const char* key) { return entry[key].toString().toULongLong(); };
    Question question{generator,           words.empty() ? 0U : 1U, {}, number("seed"), number("stream"),
                      number("substream"), number("offset")};
    std::ranges::copy(words, question.words);
    return question;
}

bool holds(const ExactAnswer& answer, const QJsonObject& known) {
    const auto outputs = words_of(known["outputs"]);
    const auto state = words_of(known["state_at_offset"]);
    const QJsonArray doubles = known["doubles_bits"].toArray();
    bool same = !outputs.empty() && std::equal(outputs.begin(), outputs.end(), answer.outputs) &&
                std::equal(state.begin(), state.end(), answer.state);
    for (int at = 0; at < doubles.size(); ++at) {
        same = same && doubles[at].toString().toULongLong(nullptr, 16) ==
                           std::bit_cast<std::uint64_t>(answer.doubles[at]);
    }
    return same;
}

bool agree(const Answer& left, const Answer& right) {
    const auto within = [](double tolerance) {
        return [tolerance](double a, double b) { return std::abs(a - b) <= tolerance; };
    };
    using Bytes = std::array<char, sizeof(ExactAnswer)>;
    return std::bit_cast<Bytes>(left.exact) == std::bit_cast<Bytes>(right.exact) &&
           std::ranges::equal(left.floats, right.floats, within(1e-5)) &&
           std::ranges::equal(left.doubles, right.doubles, within(1e-13));
}

} // namespace

Questions::Questions() {
    for (std::uint32_t generator = 0;
         const char* name : {Philox::name, Threefry::name, Mrg32k3a::name, TinyMt32::name}) {
        QFile file(QString(SOURCE_FOLDER "/../shared/data/random/%1.json").arg(name));
        const QByteArray text = file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
        for (const QJsonValueConstRef entry : QJsonDocument::fromJson(text).array()) {
            known_.push_back(entry.toObject());
            all_.push_back(question_of(generator, known_.back()));
        }
        ++generator;
    }
    std::mt19937_64 seeded(5);
    const auto below_bit = [&](unsigned bit) { return seeded() >> (64 - bit + seeded() % bit); };
    for (std::uint32_t at = 0; at < 500; ++at) {
        const std::uint32_t generator = at % 5;
        all_.push_back({.generator = generator,
                        .seed = generator >= ask_tinymt32 ? below_bit(31) | 1 : below_bit(64),
                        .stream = below_bit(generator == ask_randu ? 9 : 62),
                        .substream = below_bit(51),
                        .offset = below_bit(64)});
    }
}

QString Questions::fault_in(const std::vector<Answer>& answers) const {
    if (answers.size() != all_.size()) {
        return QString("%1 answers to %2 questions").arg(answers.size()).arg(all_.size());
    }
    for (std::size_t at = 0; at < all_.size(); ++at) {
        if (at < known_.size() && !holds(answers[at].exact, known_[at])) {
            return "not the known answer: " + QJsonDocument(known_[at]).toJson(QJsonDocument::Compact);
        }
        if (!agree(answers[at], answer_to(all_[at]))) {
            return QString("answer %1, of generator %2, is not the host's").arg(at).arg(all_[at].generator);
        }
    }
    return {};
}

} // namespace warproom::random
