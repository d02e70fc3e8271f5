#pragma once

#include "answer.hpp"

#include <QJsonObject>

#include <vector>

namespace warproom::random {

/// The known answers in ../shared/data/random, if that is there, and then seeded questions.
class Questions {
public:
    Questions();

    const std::vector<Question>& all() const { return all_; }
    /// The known answers of the first questions.
    const std::vector<QJsonObject>& known() const { return known_; }

    /// Empty if `answers` hold every known answer, and agree with the host's within the docs' tolerances.
    QString fault_in(const std::vector<Answer>& answers) const;

private:
    std::vector<Question> all_;
    std::vector<QJsonObject> known_;
};

} // namespace warproom::random
