#pragma once

#include "core/home/settings.hpp"
#include "core/protocol/coursework/routes.hpp"
#include "tests/support/test_lab.hpp"

namespace warproom {

/// Plain C, which compiles in a moment. With an empty `body` it is right.
inline std::string doubling_program(const std::string& body) {
    return "#include <stdio.h>\nint main(int argc, char** argv) {\n    int number = 0;\n"
           "    scanf(\"%d\", &number);\n    " +
           body + "\n    printf(\"%d\\n\", 2 * number);\n}\n";
}

/// An instructor's folder, worth 4 points.
inline Files doubling_exercise(const std::string& id = "double") {
    return {{"exercise.toml", "id = '" + id +
                                  "'\ntitle = 'Double'\nsources = 'main.c'\n"
                                  "[[test]]\nname = 'one'\ninput = '1'\nexpected = '2'\n"
                                  "[[test]]\nname = 'secret'\nhidden = true\narguments = 'xyzzy'\n"
                                  "input = '43219'\nexpected = '86438'\npoints = 3\n"},
            {"brief.md", "Double it."},
            {"given/notes.txt", "first"},
            {"starter/main.c", doubling_program("number = 0;")},
            {"solution/main.c", doubling_program("")}};
}

/// A course of its own, whose instructor and students each have a home with their login's name.
struct TestCourse {
    /// Odd students are in section A, and even ones in B.
    TestCourse(TestLab& lab, const std::string& course_name, int count, int first = 1)
        : name(course_name), teacher_home(lab.home("teacher" + std::to_string(first))) {
        const Person person =
            lab.add_person("teacher" + std::to_string(first), teacher_home, Role::instructor);
        id = lab.admin().call(api::SaveCourse{name, {person.id}}).id;
        for (int number = first; number < first + count; ++number) {
            const std::string login = "student" + std::to_string(number);
            people.push_back(lab.add_person(login, homes.emplace_back(lab.home(login))).id);
            lab.admin().call(api::PlaceStudent{id, people.back(), number % 2 == 1 ? "A" : "B"});
        }
    }

    HubClient teacher() const { return TestLab::client(teacher_home); }
    HubClient student(std::size_t index) const { return TestLab::client(homes.at(index)); }
    ReleaseId release(const Files& files, const std::vector<Terms>& terms = {Terms{}}) const {
        return teacher().call(api::ReleaseExercise{id, files, terms}).id;
    }

    std::string name;
    Home teacher_home;
    CourseId id{};
    std::vector<Home> homes;
    std::vector<PersonId> people;
};

} // namespace warproom
