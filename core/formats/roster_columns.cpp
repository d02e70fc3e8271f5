#include "core/formats/roster_columns.hpp"

#include "core/formats/unicode.hpp"

#include <algorithm>
#include <set>

namespace warproom {
namespace {

using enum RosterField;

struct Headings {
    RosterField field;
    std::string_view words; ///< as `fold_text` gives them; English, Spanish, French, then German
};

constexpr std::string_view bare_id = "id";

// Where a file has several columns for one field, the one that comes first here is taken.
constexpr Headings known_headings[] = {
    {given_name, "firstname firstnames givenname givennames forename forenames studentfirstname nombres "
                 "nombredepila prenom prenoms vorname vornamen"},
    {given_name, "first given"},
    {middle_name, "middlename middlenames segundonombre"},
    {family_name, "lastname lastnames surname surnames familyname studentlastname apellido apellidos "
                  "primerapellido apellido1 apellidopaterno nomdefamille nachname familienname"},
    {family_name, "last family nomdusage"},
    {second_family_name, "segundoapellido apellido2 apellidomaterno"},
    {full_name, "fullname studentname nombrecompleto nombreyapellidos nombreyapellido apellidosynombre "
                "apellidosynombres apellidosnombre nombreapellidos nombredelestudiante nombredelalumno "
                "nomcomplet nomprenom nometprenom prenomnom nomdeletudiant vollstandigername "
                "vollstaendigername namevorname nachnamevorname vornamenachname vorundnachname"},
    {full_name, "name nombre nom"},
    {full_name, "student sortablename displayname estudiante alumno alumnoa etudiant etudiante eleve "
                "studentin studierender studierende teilnehmerin teilnehmer kursteilnehmer"},
    {login, "login loginid sisloginid loginname username nombredeusuario usuario iddeiniciodesesion "
            "iddeiniciodesesiondesis iddeiniciodesesiondelsis nomdutilisateur nomutilisateur "
            "identifiantdeconnexion iddeconnexion iddeconnexionsis anmeldename benutzername nutzername "
            "benutzerkennung anmeldeid sisanmeldeid sisloginkennung"},
    {login, "netid userid user uid account identifiant utilisateur benutzer kennung"},
    {email, "email emailaddress emailaddresses studentemail correo correoelectronico direcciondecorreo "
            "direcciondecorreoelectronico direccioncorreo direcciondeemail direccionemail courriel "
            "adressedecourriel adressecourriel adresseemail adressemail adresseelectronique "
            "adressedemessagerie emailadresse mailadresse"},
    {email, "mail mel"},
    {student_id, "studentid studentnumber studentno studentidnumber idnumber sisuserid sisid "
                 "matriculationnumber numerodeid numerodeidentificacion numerodeestudiante iddeestudiante "
                 "iddelestudiante iddealumno iddelalumno iddeusuariodesis iddeusuariodelsis matricula "
                 "numerodematricula numerodidentification numeroetudiant numerodetudiant netudiant "
                 "ndetudiant noetudiant idetudiant iddeletudiant codeetudiant matricule idutilisateursis "
                 "iddutilisateursis idnummer matrikelnummer matrikelnr matrikel studentenid teilnehmerid "
                 "sisbenutzerid"},
    {student_id, "orgdefinedid nia niu expediente"},
    {student_id, "dni"},
    {student_id, bare_id},
    {section, "section sections labsection seccion secciones abschnitt sektion"},
    {section, "group groups labgroup grupo grupos groupe groupes gruppe gruppen ubungsgruppe uebungsgruppe"},
    {role, "role roles rol rolle rollen"},
};

const Headings* look_up(const std::string& heading) {
    const std::string word = fold_text(heading);
    const auto* found = std::ranges::find_if(
        known_headings, [&](const Headings& known) { return is_listed(word, known.words); });
    return found == std::end(known_headings) ? nullptr : found;
}

/// Canvas's "ID" and Moodle's "Participant 801" number people inside those systems, and nowhere else.
bool is_private_number(const Table& table, std::size_t column) {
    const auto is_canvas = [](const std::string& cell) {
        const std::string word = fold_text(cell);
        return word.starts_with("sis") || word.ends_with("sis") ||
               is_listed(word, "pointspossible puntosposibles pointspossibles moglichepunkte");
    };
    const std::string heading = fold_text(table.header.cells[column]);
    if (heading == bare_id && std::ranges::any_of(table.header.cells, is_canvas)) {
        return true;
    }
    for (std::size_t index = 0; index < std::min<std::size_t>(table.rows.size(), 3); ++index) {
        const std::string cell = tidy_cell(table.rows[index], column);
        const bool is_participant = cell.starts_with("Participant ") || cell.starts_with("Participante") ||
                                    cell.starts_with("Teilnehmer");
        if ((is_participant && is_listed(heading, "id identifiant")) ||
            (heading == bare_id && std::ranges::any_of(table.rows[index].cells, is_canvas))) {
            return true;
        }
    }
    return false;
}

bool is_empty(const Table& table, std::size_t column) {
    return std::ranges::all_of(table.rows,
                               [&](const TableRow& row) { return tidy_cell(row, column).empty(); });
}

void require_same_values(const Table& table, std::size_t first, std::size_t second) {
    const auto differs = std::ranges::find_if(
        table.rows, [&](const TableRow& row) { return tidy_cell(row, first) != tidy_cell(row, second); });
    if (differs != table.rows.end()) {
        const auto name = [&](std::size_t column) {
            return quote_text(table.header.cells[column]) + " (column " + std::to_string(column + 1) + ")";
        };
        throw row_failure(table.header, "has two headings that mean the same, " + name(first) + " and " +
                                            name(second) + ", and row " + std::to_string(differs->number) +
                                            " has different values under them. Delete or rename one.");
    }
}

/// "Name", "Nom" and "Nombre" are the whole name, unless a column beside them has one half of it.
void settle_names(const Table& table, RosterColumns& columns) {
    const bool has_given = columns.contains(given_name);
    if (has_given != columns.contains(family_name)) {
        for (std::size_t column = 0; column < table.header.cells.size(); ++column) {
            if (is_listed(fold_text(table.header.cells[column]), "name nombre nom")) {
                columns[has_given ? family_name : given_name] = column;
            }
        }
    }
    if (columns.contains(given_name) && columns.contains(family_name)) {
        columns.erase(full_name);
    } else if (columns.contains(full_name)) {
        std::erase_if(columns, [](const auto& entry) { return entry.first < full_name; });
    }
}

} // namespace

int score_roster_header(const TableRow& row) {
    std::set<RosterField> fields;
    for (const std::string& cell : row.cells) {
        if (const Headings* known = look_up(cell)) {
            fields.insert(known->field);
        }
    }
    // "Name, CUDA 101, Section, A" above the table is no header.
    const bool identifies = fields.contains(login) || fields.contains(email) || fields.contains(student_id);
    return fields.empty() ? 0 : 1 + (identifies ? static_cast<int>(fields.size()) : 0);
}

RosterColumns find_roster_columns(const Table& table) {
    // Columns with values come before empty ones, then in the order of known_headings.
    std::map<std::pair<bool, const Headings*>, std::vector<std::size_t>> candidates;
    for (std::size_t column = 0; column < table.header.cells.size(); ++column) {
        const Headings* known = look_up(table.header.cells[column]);
        if (known != nullptr && !is_private_number(table, column)) {
            candidates[{is_empty(table, column), known}].push_back(column);
        }
    }
    RosterColumns columns;
    for (const auto& [rank, rivals] : candidates) {
        if (columns.emplace(rank.second->field, rivals.front()).second) {
            for (const std::size_t rival : rivals) {
                require_same_values(table, rivals.front(), rival);
            }
        }
    }
    settle_names(table, columns);
    if (!columns.contains(login) && !columns.contains(email) && !columns.contains(student_id)) {
        std::string seen;
        for (std::size_t column = 0; column < std::min<std::size_t>(table.header.cells.size(), 6); ++column) {
            seen += (column == 0 ? "" : ", ") + quote_text(table.header.cells[column]);
        }
        throw row_failure(table.header,
                          "should be the header, but has no heading for a login, an email address or a "
                          "student id. It begins " +
                              seen +
                              ". Give the file a header such as "
                              "'Name,Login,Email,Student ID,Section'.");
    }
    return columns;
}

std::string tidy_cell(const TableRow& row, std::size_t column) {
    return column < row.cells.size() ? tidy_text(row.cells[column]) : std::string();
}

bool is_listed(std::string_view word, std::string_view words) {
    while (!words.empty()) {
        const std::string_view first = words.substr(0, words.find(' '));
        if (first == word) {
            return true;
        }
        words.remove_prefix(std::min(first.size() + 1, words.size()));
    }
    return false;
}

} // namespace warproom
