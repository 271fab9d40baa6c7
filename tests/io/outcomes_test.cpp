#include "io/cohort/outcomes.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <cmath>
#include <filesystem>
#include <fstream>
#include <string>
#include <utility>
#include <vector>

#include "drivers/run/wording.h"
#include "io/source/labels.h"
#include "tests/support/fixtures.h"

namespace cosift {
namespace {

using Codes = std::vector<int>;
constexpr int none = Labels::none;
const OutcomeColumns survival{.time = "os", .event = "status"};
const OutcomeColumns response{.response = "os"};

// Reads the columns os, `columns.event` and `other` from a sample sheet.
SampleOutcomes read(const Names& numbers, Names events, const OutcomeColumns& columns = survival,
                    const std::string& other = "other", Names others = {}) {
  others.resize(numbers.size());
  events.resize(numbers.size());
  const std::string stem = fmt::format("{}outcomes{}", testing::TempDir(), getpid());
  std::ofstream matrix(stem + ".tsv");
  std::ofstream sheet(stem + ".sheet");
  matrix << "sample\tg1\tg2\n";
  sheet << "sample\tos\t" << (columns.event.empty() ? "status" : columns.event) << '\t' << other
        << '\n';
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    matrix << fmt::format("s{}\t1\t2\n", i);
    sheet << fmt::format("s{}\t{}\t{}\t{}\n", i, numbers[i], events[i], others[i]);
  }
  matrix.close();
  sheet.close();
  const InputFile file(Communicator::self(), {stem + ".tsv"}, {.sheet = stem + ".sheet"});
  std::filesystem::remove(stem + ".tsv");
  std::filesystem::remove(stem + ".sheet");
  return read_outcomes(file, columns);
}

SampleOutcomes read_events(const Names& events, const std::string& event_value = "",
                           const std::string& column = "status") {
  return read(Names(events.size(), "1"), events, {"os", column, event_value});
}

testing::AssertionResult says(const std::string& message, const Names& parts) {
  const std::string text = in_command_words(message);
  for (const std::string& part : parts) {
    if (text.find(part) == std::string::npos)
      return testing::AssertionFailure() << "'" << part << "' is not in: " << text;
  }
  return testing::AssertionSuccess();
}

std::string joined(const Names& lines) {
  return fmt::format("{}", fmt::join(lines, " "));
}

std::string refusal(const Names& numbers, const Names& events,
                    const OutcomeColumns& columns = survival) {
  return test::error_of([&] { require_learnable(read(numbers, events, columns), columns, "f"); });
}

TEST(Events, PlainValuesNeedNoHelp) {
  for (const Names& pair :
       std::vector<Names>{{"1", "0"},
                          {"1.0", "0.0"},
                          {"TRUE", "FALSE"},
                          {"True", "False"},
                          {"yes", "no"},
                          {"Y", "N"},
                          {"Dead", "Alive"},
                          {"DECEASED", "LIVING"},
                          {"event", "censored"},
                          {"relapse", "no relapse"},
                          {"1:DECEASED", "0:LIVING"},
                          {"1:Recurred/Progressed", "0:DiseaseFree"},
                          {"1:PROGRESSION", "0:CENSORED"},
                          {"1:DEAD WITH TUMOR", "0:ALIVE OR DEAD TUMOR FREE"}}) {
    const SampleOutcomes outcomes = read_events({pair[1], pair[0], pair[1]});
    EXPECT_EQ(outcomes.outcome.events, (Codes{0, 1, 0})) << pair[0];
    EXPECT_EQ(outcomes.event_value, pair[0]);
    EXPECT_TRUE(says(joined(outcomes.notes), {"'status'", "'" + pair[0] + "'"}));
    EXPECT_EQ(outcomes.warnings, Names());
  }
  EXPECT_EQ(read_events({"dead", "Dead", "ALIVE", "alive"}).outcome.events, (Codes{1, 1, 0, 0}));
  EXPECT_EQ(read_events({"1", "1.0", "0"}).outcome.events, (Codes{1, 1, 0}));
}

TEST(Events, UnclearValuesAskForTheEvent) {
  for (const Names& values : std::vector<Names>{{"1", "2"},
                                                {"2", "2"},
                                                {"0", "1", "2"},
                                                {"-1", "1"},
                                                {"M", "F"},
                                                {"+", "-"},
                                                {"none", "relapse"},
                                                {"dead", "relapse"},
                                                {"yes", "alive"},
                                                {"Dead", "Alive", "Lost"},
                                                {"Dead", "Deceased", "Alive"},
                                                {"1:LIVING", "0:DECEASED"},
                                                {"1:LIVING", "2:DECEASED"}}) {
    EXPECT_TRUE(says(test::error_of([&] { read_events(values); }),
                     {"'status'", values[0], "--event-value"}));
  }
}

TEST(Events, AColumnThatMayMarkSurvivorsAsksToo) {
  for (const char* column : {"censored", "Censor", "CNSR", "is_alive", "OS.cens", "disease_free",
                             "survived", "Survival", "no_relapse"}) {
    for (const Names& values : {Names{"1", "0"}, Names{"yes", "no"}}) {
      EXPECT_TRUE(says(test::error_of([&] { read_events(values, "", column); }),
                       {column, "--event-value"}));
      EXPECT_EQ(read_events(values, values[1], column).outcome.events, (Codes{0, 1}));
    }
    EXPECT_EQ(read_events({"Dead", "Alive"}, "", column).outcome.events, (Codes{1, 0}));
  }
  for (const char* column : {"event", "OS_STATUS", "vital_status", "dead", "node_relapse"})
    EXPECT_EQ(read_events({"1", "0"}, "", column).outcome.events, (Codes{1, 0}));
}

TEST(Events, TheGivenValueDecides) {
  EXPECT_EQ(read_events({"1", "2"}, "2").outcome.events, (Codes{0, 1}));
  EXPECT_EQ(read_events({"1.0", "2.0"}, "2").event_value, "2.0");
  EXPECT_EQ(read_events({"Dead", "Alive"}, "alive").outcome.events, (Codes{0, 1}));
  const SampleOutcomes competing = read_events({"0", "1", "2", "2", "Unknown"}, "1");
  EXPECT_EQ(competing.outcome.events, (Codes{0, 1, 0, 0, none}));
  EXPECT_TRUE(says(joined(competing.warnings), {"censored: 0 (1), 2 (2)"}));
  EXPECT_TRUE(says(test::error_of([] { read_events({"Dead", "Alive"}, "Daed"); }),
                   {"--event-value", "'status'", "Did you mean 'Dead'?"}));
  EXPECT_TRUE(says(test::error_of([] { read_events({"Dead", "Deceased", "Alive"}, "Dead"); }),
                   {"'Deceased'", "Spell them alike"}));
}

// Twelve samples, in turn.
Names cycled(const Names& values) {
  Names all;
  for (std::size_t i = 0; i < 12; ++i) all.push_back(values[i % values.size()]);
  return all;
}

// Of a flag that is 1, 0, 1, 0 and so on.
std::string beside(const std::string& flag, const std::string& other, const Names& values,
                   const std::string& event_value = "") {
  return test::error_of([&] {
    read(cycled({"1"}), cycled({"1", "0"}), {"os", flag, event_value}, other, cycled(values));
  });
}

TEST(Events, AFlagThatAnotherColumnContradictsIsRefused) {
  for (const auto& [other, values] : std::vector<std::pair<std::string, Names>>{
           {"vital", {"Living", "Died of Disease", "Living", "Died of Other Causes"}},
           {"OS_STATUS", {"0:LIVING", "1:DECEASED"}},
           {"last_seen", {"NED", "DOD", "Alive with disease", "NA"}},
           {"state", {"censored", "event"}},
           {"is_dead", {"FALSE", "TRUE"}},
           {"alive", {"yes", "no"}},
           {"censored", {"1", "0"}},
           {"days_to_death", {"NA", "310", "", "25"}},
           {"DateOfDeath", {"", "2020-03-01"}}}) {
    for (const char* flag : {"overall_survival", "status"}) {
      EXPECT_TRUE(says(beside(flag, other, values), {flag, other, "--event-value"}));
      for (const char* value : {"0", "1"})
        EXPECT_EQ(beside(flag, other, values, value), "no error");
    }
    EXPECT_EQ(beside("status", other, {values[1], values[0]}), "no error") << other;
  }
  Names one_slip = cycled({"Alive", "Dead"});
  one_slip[0] = "Dead";
  EXPECT_TRUE(says(beside("status", "vital", one_slip), {"'Alive'", "--event-value"}));
  EXPECT_TRUE(says(beside("pfs", "course", {"no progression", "progressed"}), {"--event-value"}));
}

TEST(Events, AnotherEndpointIsNoContradiction) {
  for (const char* flag : {"relapse", "PFI", "discharged"})
    EXPECT_EQ(beside(flag, "vital", {"Alive", "Dead"}), "no error") << flag;
  EXPECT_EQ(beside("dead", "relapse", {"0", "1"}), "no error");
  EXPECT_EQ(beside("OS_event", "course", {"no relapse", "relapse"}), "no error");
  EXPECT_EQ(beside("status", "vital", {"Alive", "Alive", "Alive", "Dead"}), "no error");
  EXPECT_EQ(beside("status", "smoker", {"no", "yes"}), "no error");
  EXPECT_EQ(beside("status", "days_to_death", {"12", "40"}), "no error");
  EXPECT_NO_THROW(
      read(cycled({"1"}), cycled({"Dead", "Alive"}), survival, "censor", cycled({"1", "0"})));
}

TEST(Outcomes, DatesAreNoTimes) {
  const auto of = [](const Names& times) { return refusal(cycled(times), cycled({"1", "0"})); };
  for (const Names& dates : std::vector<Names>{{"2015-03-01", "2019-11-30 00:00:00"},
                                               {"3/1/2015", "11/30/2019"},
                                               {"01-Mar-15", "30-Nov-19"},
                                               {"20150301", "20191130"},
                                               {"201503", "201911"},
                                               {"1032015", "30112019"},
                                               {"42064", "43799.5"},
                                               {"16495", "18230"},
                                               {"1425168000", "1575072000"},
                                               {"1.425e18", "1.575e18"},
                                               {"2015", "2019"},
                                               {"2015.2", "2019.9"}})
    EXPECT_TRUE(says(of(dates), {"'os'", "dates", "subtract"})) << dates[0];
  // A long study with an early event, mice, ages in years and in days, and seconds.
  for (const Names& times : std::vector<Names>{{"400", "4800", "5100", "5300"},
                                               {"610", "980"},
                                               {"1826", "2015"},
                                               {"61", "94"},
                                               {"22000", "34000"},
                                               {"86400", "150000000"}})
    EXPECT_EQ(of(times), "no error") << times[0];
}

TEST(Outcomes, ZerosThatFillOneSidesGapsAreRefused) {
  const Names events = cycled({"1", "0"});
  EXPECT_TRUE(says(refusal(cycled({"30", "0"}), events), {"'os'", "0 for 6 of the 6 censored"}));
  EXPECT_TRUE(says(refusal(cycled({"0", "30"}), events), {"6 samples with the event"}));
  EXPECT_EQ(refusal(cycled({"30", "0", "20", "50"}), events), "no error");
}

TEST(Outcomes, MissingMarksAreCountedAndNeverCensored) {
  for (const char* mark : {"", "NA", "NaN", "[Not Available]", "[Not Applicable]", "Unknown",
                           "not reported", "'--", "."}) {
    const SampleOutcomes outcomes = read({"0", mark, "2", "3", "3"}, {"1", "1", mark, "0", "1"});
    EXPECT_EQ(outcomes.outcome.events, (Codes{1, none, none, 0, 1})) << mark;
    EXPECT_TRUE(outcomes.outcome.measurements()[0] == 0 &&
                std::isnan(outcomes.outcome.measurements()[1]) &&
                std::isnan(outcomes.outcome.measurements()[2]));
    EXPECT_TRUE(says(joined(outcomes.warnings), {"2 samples", "'os'", "'status'", "s1, s2"}));
    const SampleOutcomes responses = read({"-1.5", mark, "2"}, {}, response);
    EXPECT_EQ(responses.outcome.sampling_strata(), (Codes{0, none, 0}));
    EXPECT_TRUE(responses.outcome.measurements()[0] == -1.5 &&
                std::isnan(responses.outcome.measurements()[1]));
    EXPECT_TRUE(says(joined(responses.warnings), {"1 sample ", "'os'"}));
  }
}

TEST(Outcomes, GapsThatFollowTheEventGetAWarning) {
  EXPECT_TRUE(says(joined(read({"5", "7", "", ""}, {"Dead", "Dead", "Alive", "Alive"}).warnings),
                   {"2 of the 2 samples without the event", "last follow-up"}));
  EXPECT_TRUE(says(joined(read_events({"1", "", "1"}).warnings), {"no sample is censored"}));
}

TEST(Outcomes, DecimalCommasAreReadOnlyWhereTheyAreCertain) {
  EXPECT_EQ(read({"1,5", "1,234", "3"}, {}, response).outcome.measurements(),
            (std::vector{1.5, 1.234, 3.0}));
  EXPECT_EQ(read({"0,125", "3"}, {"1", "0"}).outcome.measurements(), (std::vector{0.125, 3.0}));
  EXPECT_TRUE(says(refusal({"1,234", "980"}, {"1", "0"}), {"'1,234'", "decimal point"}));
  EXPECT_TRUE(says(refusal({"1,5", "2.5"}, {}, response), {"'1,5'", "decimal point"}));
}

TEST(Outcomes, BadValuesAreRefusedByName) {
  const Names events{"1", "0"};
  EXPECT_TRUE(says(refusal({"1", "-3"}, events), {"'os'", "negative", "s1", "-3"}));
  for (const char* text : {">60", "12+", "2020-03-01", "inf", "1e200"})
    EXPECT_TRUE(says(refusal({"1", text}, events), {"--time", "'os'", "'s1'", text}));
  EXPECT_TRUE(says(refusal({"1", "high"}, {}, response), {"--response", "'high'", "--label"}));
  EXPECT_TRUE(says(refusal({"1", "2"}, events, {"status", "status"}), {"both name"}));
  EXPECT_TRUE(says(refusal({"1", "2"}, events, {"oss", "status"}), {"Did you mean 'os'?"}));
}

TEST(Outcomes, SomethingMustBeThereToLearn) {
  EXPECT_EQ(refusal({"0", "0"}, {"1", "0"}), "no error");
  EXPECT_EQ(refusal({"1", "2"}, {}, response), "no error");
  EXPECT_EQ(read_events({"Alive", "Alive"}).outcome.events, (Codes{0, 0}));
  EXPECT_TRUE(says(refusal({"1", "2"}, {"Alive", "Alive"}), {"'status'", "no event"}));
  EXPECT_TRUE(says(refusal({"1", "2", "NA"}, {"0", "0", "1"}), {"no event"}));
  EXPECT_TRUE(says(refusal({"1", "2", "2"}, {"0", "1", "1"}), {"'os'", "outlives"}));
  EXPECT_TRUE(says(refusal({"4", "4.0", "NA"}, {}, response), {"'os'", "4 for every sample"}));
  EXPECT_TRUE(says(refusal({"1", "NA"}, {"1", "0"}), {"1 sample", "at least 2"}));
  EXPECT_TRUE(says(refusal({"1", "2"}, {"NA", "NA"}), {"0 samples", "at least 2"}));
}

}  // namespace
}  // namespace cosift
