#include "gpu/workloads/psystem/sat_family.hpp"

#include "core/failure/failure.hpp"

#include <algorithm>
#include <random>

namespace warproom::psystem {
namespace {

constexpr int most_variables = 31;

constexpr const char* family = R"(/* Satisfiability of a formula of n variables, in at most n + 5 steps.

   Membrane 2 divides once for each variable, and the charge of each copy is that variable's value. The
   object c{j,i} says that the variables before i have not satisfied clause j. A membrane in which none
   outlasts the last variable holds a solution. */

@model<membrane_division>

def Family(n, m)
{
    @mu = [[]'2]'1;
    @ms(1) = clock{0};
    @ms(2) = d{1}, v{1};
    @ms(2) += c{j,1} : 1 <= j <= m;

    /* Make every assignment, and write it down. */
    [d{1}]'2 --> +[d{2}] -[d{2}];
    {
        +[d{i}]'2 --> +[d{i+1}] -[d{i+1}];
        -[d{i}]'2 --> +[d{i+1}] -[d{i+1}];
    } : 2 <= i <= n;
    {
        +[v{i} --> t{i}, v{i+1}]'2;
        -[v{i} --> f{i}, v{i+1}]'2;
    } : 1 <= i <= n;
    +[d{n+1}]'2 --> [];
    -[d{n+1}]'2 --> [];

    /* A clause that is left turns its membrane negative, one step before the others report. */
    [c{j,n+1}]'2 --> -[] : 1 <= j <= m;
    [v{n+1} --> report]'2;
    [report]'2 --> +[] yes;

    /* The first yes changes the skin's charge, and so stops the clock. */
    [yes]'1 --> +[] Yes;
    [clock{k} --> clock{k+1}]'1 : 0 <= k <= n+3;
    [clock{n+4}]'1 --> -[] No;
}

/* Clause j has the literal xi, its negation, both, or none of the variables from first to last. */
def Has(j, i)     { +[c{j,i} --> #]'2;  -[c{j,i} --> c{j,i+1}]'2; }
def HasNot(j, i)  { -[c{j,i} --> #]'2;  +[c{j,i} --> c{j,i+1}]'2; }
def HasBoth(j, i) { +[c{j,i} --> #]'2;  -[c{j,i} --> #]'2; }
def Lacks(j, first, last)
{
    { +[c{j,i} --> c{j,i+1}]'2;  -[c{j,i} --> c{j,i+1}]'2; } : first <= i <= last;
}

def main()
{
)";

std::string call(const std::string& function, std::initializer_list<std::size_t> arguments) {
    std::string list;
    for (const std::size_t argument : arguments) {
        list += (list.empty() ? "" : ", ") + std::to_string(argument);
    }
    return " call " + function + "(" + list + ");";
}

std::string clause_calls(const std::vector<int>& clause, std::size_t number, std::size_t variables) {
    std::string line = "\n    /*";
    for (const int literal : clause) {
        line += std::string(line.ends_with('*') ? "" : " or") + (literal < 0 ? " not x" : " x") +
                std::to_string(std::abs(literal));
    }
    line += " */\n   ";
    std::size_t first_lacking = 1;
    for (std::size_t variable = 1; variable <= variables + 1; ++variable) {
        const bool has = std::ranges::count(clause, static_cast<int>(variable)) > 0;
        const bool has_not = std::ranges::count(clause, -static_cast<int>(variable)) > 0;
        if (!has && !has_not && variable <= variables) {
            continue;
        }
        if (first_lacking < variable) {
            line += call("Lacks", {number, first_lacking, variable - 1});
        }
        if (has || has_not) {
            line += call(has && has_not ? "HasBoth" : has ? "Has" : "HasNot", {number, variable});
        }
        first_lacking = variable + 1;
    }
    return line + "\n";
}

} // namespace

std::string sat_model(const Formula& formula) {
    if (formula.variables > most_variables) {
        const std::string count = std::to_string(formula.variables);
        throw Failure(Cause::bad_input, "A formula of " + count + " variables needs 2^" + count +
                                            " membranes. The limit is " + std::to_string(most_variables) +
                                            " variables, and memory usually ends before that.");
    }
    // The family divides at least once.
    const auto variables = static_cast<std::size_t>(std::max(formula.variables, 1));
    std::string text = family + ("   " + call("Family", {variables, formula.clauses.size()})) + "\n";
    for (std::size_t index = 0; index < formula.clauses.size(); ++index) {
        text += clause_calls(formula.clauses[index], index + 1, variables);
    }
    return text + "}\n";
}

Formula random_formula(int variables, int clauses, std::uint64_t seed) {
    std::mt19937_64 random(seed);
    Formula formula{variables, std::vector<std::vector<int>>(clauses)};
    for (std::vector<int>& clause : formula.clauses) {
        while (std::ssize(clause) < std::min(variables, 3)) {
            const int variable = static_cast<int>(random() % variables) + 1;
            if (std::ranges::count(clause, variable) + std::ranges::count(clause, -variable) == 0) {
                clause.push_back(random() % 2 == 0 ? variable : -variable);
            }
        }
    }
    return formula;
}

} // namespace warproom::psystem
