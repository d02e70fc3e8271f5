// Runs your code on one input and prints the results. Changes to this file do not count.

#include "step.cu"

#include <warproom/harness.cuh>

std::vector<Rule> make_rules(harness::Numbers& numbers, int count, int objects) {
    std::vector<Rule> rules(count);
    for (Rule& rule : rules) {
        rule = {numbers.between(-1, 1),
                numbers.between(0, objects - 1),
                numbers.between(0, 2),
                {numbers.between(0, objects - 1), numbers.between(0, objects - 1)}};
    }
    return rules;
}

void show(const std::vector<Rule>& rules) {
    for (const Rule& rule : rules) {
        std::fprintf(stderr, "with charge %d, object %d becomes", rule.charge, rule.object);
        for (int index = 0; index < rule.product_count; ++index) {
            std::fprintf(stderr, index == 0 ? " %d" : " and %d", rule.products[index]);
        }
        std::fputs(rule.product_count == 0 ? " nothing\n" : "\n", stderr);
    }
}

int main(int argc, char** argv) {
    const harness::Arguments given(argc, argv,
                                   {{"membranes", 2, 1, 100000},
                                    {"objects", 4, 1, 1024},
                                    {"rules", 6},
                                    {"steps", 1, 1, 16},
                                    {"seed", 1}});
    const int membranes = given["membranes"];
    const int objects = given["objects"];
    const int rule_count = given["rules"];
    harness::Numbers numbers(given["seed"]);
    const std::vector<Rule> rule_list = make_rules(numbers, rule_count, objects);
    const harness::DeviceArray<Rule> rules("rules", rule_list);
    if (rule_count <= 12) {
        show(rule_list);
    }
    const harness::DeviceArray<int> charges("charges", numbers.many<int>(membranes, -1, 1));
    std::vector<int> counts = numbers.many<int>(membranes * objects, 0, 9);

    for (int done = 0; done < given["steps"]; ++done) {
        const harness::DeviceArray<int> before("before", counts, objects);
        const harness::DeviceArray<int> after("after", counts.size());
        harness::run([&] {
            step(rules.get(), rule_count, charges.get(), before.get(), after.get(), membranes, objects);
        });
        counts = after.download();
    }
    harness::print("after", counts, objects);
}
