#include "app/desktop/room/hands_card.hpp"

namespace warproom::desktop {
namespace {

constexpr int row_height = 36;
constexpr double rows_in_view = 3.5;

} // namespace

HandsCard::HandsCard(LabLink& link, std::function<void(MachineId)> show_pc)
    : Card(tr("Raised hands")), link_(link), show_pc_(std::move(show_pc)) {
    setObjectName("hands");
    header().addWidget(count_);
    body().setSpacing(space::small);
    body().addWidget(list_);
    column_->addStretch();
    hide();
}

void HandsCard::add_row() {
    const std::size_t index = rows_.size();
    const Row row{new QWidget, make_line({}, "strong"), make_line({}, "caption"),
                  make_button(tr("Show"), "show_hand", "quiet")};
    QPushButton* clear = make_button(tr("Clear"), "clear_hand", "quiet");
    row.who->setObjectName("hand_person");
    row.facts->setObjectName("hand_facts");
    row.whole->setFixedHeight(row_height);
    auto* words = make_column(0);
    words->addWidget(row.who);
    words->addWidget(row.facts);
    auto* line = make_row(0, row.whole);
    line->addWidget(make_picture(themed_icon("hand", Tone::accent), 20));
    line->addSpacing(space::small + 2);
    line->addLayout(words, 1);
    line->addWidget(row.show);
    line->addWidget(clear);
    column_->insertWidget(static_cast<int>(index), row.whole);
    rows_.push_back(row);
    connect(row.show, &QPushButton::clicked, this, [this, index] { show_pc_(*hands_.at(index).machine); });
    connect(clear, &QPushButton::clicked, this,
            [this, index] { link_.change(std::vector{api::LowerHand{hands_.at(index).person}}, this); });
}

void HandsCard::refresh() {
    const api::Lab& lab = link_.lab();
    hands_ = lab.hands;
    while (rows_.size() < hands_.size()) {
        add_row();
    }
    for (std::size_t index = 0; index < rows_.size(); ++index) {
        const Row& row = rows_[index];
        row.whole->setVisible(index < hands_.size());
        if (index >= hands_.size()) {
            continue;
        }
        const RaisedHand& hand = hands_[index];
        const Person* person = find_by_id(lab.people, hand.person);
        const Machine* pc = hand.machine ? find_by_id(lab.machines, *hand.machine) : nullptr;
        QStringList facts{pc != nullptr ? text(pc->name) : QString(), Wording::span(link_.now() - hand.since),
                          text(hand.note)};
        facts.removeAll(QString());
        row.who->setText(person != nullptr ? Wording::person(*person) : Wording::unknown());
        row.facts->setText(facts.join(" · "));
        row.show->setVisible(pc != nullptr);
    }
    const double shown = std::min(static_cast<double>(hands_.size()), rows_in_view);
    list_->setFixedHeight(std::max(0, qRound(shown * (row_height + space::small)) - space::small));
    count_->setText(tr("%1 waiting").arg(hands_.size()));
    setVisible(!hands_.empty());
}

} // namespace warproom::desktop
