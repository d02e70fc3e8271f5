#include "gpu/devices/cpu/compiler/ptx_parser.hpp"

#include <map>
#include <set>

namespace warproom::gpu::cpu {
namespace {

using Texts = std::vector<std::string>;

constexpr const char* blanks = " \t\r\n";

std::string trimmed(const std::string& text, const char* leading = blanks) {
    const std::size_t first = text.find_first_not_of(leading);
    return first == std::string::npos ? "" : text.substr(first, text.find_last_not_of(blanks) + 1 - first);
}

/// The pieces between any of `separators`, leaving out empty ones.
Texts split(const std::string& text, const std::string& separators) {
    Texts pieces;
    for (std::size_t start = 0; start < text.size();) {
        const std::size_t end = std::min(text.find_first_of(separators, start), text.size());
        if (std::string piece = trimmed(text.substr(start, end - start)); !piece.empty()) {
            pieces.push_back(std::move(piece));
        }
        start = end + 1;
    }
    return pieces;
}

std::string without_comments(std::string text) {
    for (const auto& [open, close] : {std::pair<std::string, std::string>{"//", "\n"}, {"/*", "*/"}}) {
        for (auto start = text.find(open); start != std::string::npos; start = text.find(open)) {
            const std::size_t end = text.find(close, start);
            text.replace(start, end == std::string::npos ? end : end + close.size() - start, " ");
        }
    }
    return text;
}

std::string take_word(std::string& text) {
    const std::size_t end = std::min(text.find_first_of(" \t\r\n{[$"), text.size());
    std::string word = text.substr(0, end);
    text = trimmed(text.substr(end));
    return word;
}

void add_modifier(PtxInstruction& instruction, const std::string& word) {
    using namespace modifier;
    static const std::set<std::string> meaningless = {
        "sync",   "aligned", "approx", "full", "ftz", "noftz", "cta", "gpu", "gl", "sys", "sc",
        "global", "weak",    "nc",     "ca",   "cg",  "cs",    "lu",  "wb",  "wt", "v2",  "v4"};
    static const std::set<std::string> ordering = {"volatile", "relaxed", "acquire",
                                                   "release",  "acq_rel", "cv"};
    static const std::map<std::string, Modifiers> meaningful = {{"rn", 0},
                                                                {"rz", toward_zero},
                                                                {"rm", downward},
                                                                {"rp", upward},
                                                                {"rni", to_integer},
                                                                {"rzi", to_integer | toward_zero},
                                                                {"rmi", to_integer | downward},
                                                                {"rpi", to_integer | upward},
                                                                {"sat", saturate},
                                                                {"eq", equal},
                                                                {"ne", less | greater},
                                                                {"lt", less},
                                                                {"le", less | equal},
                                                                {"gt", greater},
                                                                {"ge", greater | equal},
                                                                {"equ", unordered | equal},
                                                                {"neu", unordered | less | greater},
                                                                {"ltu", unordered | less},
                                                                {"leu", unordered | less | equal},
                                                                {"gtu", unordered | greater},
                                                                {"geu", unordered | greater | equal},
                                                                {"nan", unordered},
                                                                {"num", less | equal | greater}};

    if (ptx_type_width(word) != 0) {
        instruction.types.push_back(word);
    } else if (const auto found = meaningful.find(word); found != meaningful.end()) {
        instruction.modifiers |= found->second;
    } else if (ordering.contains(word)) {
        instruction.is_ordered = true;
    } else if (word == "shared") {
        instruction.is_shared = true;
    } else if (!meaningless.contains(word)) {
        instruction.variants.push_back(word);
    }
}

std::vector<PtxOperand> parse_operands(std::string text) {
    std::vector<PtxOperand> operands;
    while (!text.empty()) {
        const char closer = text.front() == '{' ? '}' : text.front() == '[' ? ']' : ',';
        const std::size_t end = std::min(text.find(closer), text.size());
        const std::string operand = text.substr(0, end);
        const auto form = closer == '}'                            ? PtxOperand::Form::vector
                          : closer == ']'                          ? PtxOperand::Form::address
                          : operand.find('|') != std::string::npos ? PtxOperand::Form::pair
                                                                   : PtxOperand::Form::single;
        operands.push_back({form, split(operand, "{[,+|")});
        text = trimmed(text.substr(std::min(end + 1, text.size())), " \t\r\n,");
    }
    return operands;
}

PtxInstruction parse_instruction(std::string text) {
    PtxInstruction instruction;
    if (text.starts_with('@')) {
        instruction.guard = take_word(text).substr(1);
    }
    instruction.text = take_word(text);
    const Texts words = split(instruction.text, ".");
    instruction.operands = parse_operands(text);
    for (const PtxOperand& operand : instruction.operands) {
        if (operand.terms.empty()) {
            throw UnsupportedPtx(instruction.text + " " + text);
        }
    }
    if (words.empty()) {
        throw UnsupportedPtx(text);
    }
    instruction.opcode = words.front();
    for (std::size_t each = 1; each < words.size(); ++each) {
        add_modifier(instruction, words[each]);
    }
    return instruction;
}

} // namespace

unsigned ptx_type_width(const std::string& type) {
    static const std::map<std::string, unsigned> widths = {
        {"pred", 1},   {"b8", 8},   {"u8", 8},   {"s8", 8},   {"b16", 16}, {"u16", 16},
        {"s16", 16},   {"f16", 16}, {"b32", 32}, {"u32", 32}, {"s32", 32}, {"f32", 32},
        {"f16x2", 32}, {"b64", 64}, {"u64", 64}, {"s64", 64}, {"f64", 64}};
    const auto found = widths.find(type);
    return found == widths.end() ? 0 : found->second;
}

PtxCode parse_ptx(const std::string& text) {
    PtxCode code;
    for (const std::string& piece : split(without_comments(text), ";")) {
        // Braces that open a statement only scope the names of registers.
        const std::string statement = trimmed(piece, " \t\r\n{}");
        if (statement.starts_with(".reg")) {
            for (const std::string& word : split(statement, " \t\r\n,")) {
                if (!word.starts_with('.')) {
                    code.registers.push_back(word);
                }
            }
        } else if (!statement.empty()) {
            code.instructions.push_back(parse_instruction(statement));
        }
    }
    return code;
}

} // namespace warproom::gpu::cpu
