# The built-in society. An entry with the same id in your own society.yaml changes only the
# fields that it names.

agents:
  - id: wording
    function: Backs what shares words with the action.
    knows: [wording]
    strength: 7
    scales_with: [wording]
    connects_to: [meaning]

  - id: meaning
    function: Backs what means the same as the action, in any language.
    knows: [meaning]
    strength: 6
    scales_with: [meaning]

  - id: association
    function: Backs what a K-line links to the action.
    knows: [pull]
    strength: 12
    scales_with: [pull]

  - id: convention
    function: Backs every standing rule, however old.
    knows: [standing]
    activates_when: [standing]
    strength: 3

  - id: jurisdiction
    function: Backs the standing rules that govern this action.
    knows: [bearing]
    strength: 14
    scales_with: [bearing]
    amplifies: [evidence]

  - id: turn-taking
    function: Backs a rule that this session has been kept waiting for.
    knows: [standing, waited]
    activates_when: [standing]
    strength: 14
    scales_with: [waited]

  - id: evidence
    function: Backs an episode whose outcome a program showed.
    knows: [basis, relevance]
    activates_when: [basis in observed contradicted]
    strength: 7
    scales_with: [relevance]

  - id: past-failure
    function: Backs an episode in which the like of this went wrong.
    knows: [outcome, relevance]
    activates_when: [outcome = failure]
    strength: 4
    scales_with: [relevance]
    connects_to: [evidence]

  - id: novelty
    function: Backs an observed episode that has happened only once or twice.
    knows: [basis, repeats, relevance]
    activates_when: [basis in observed contradicted, repeats <= 2]
    strength: 8
    scales_with: [relevance]

  - id: knowledge
    function: Backs a reviewed belief that bears on the action.
    knows: [type, standing, relevance]
    activates_when: [type = belief, not standing]
    strength: 7
    scales_with: [relevance]

  - id: proof
    function: Backs a belief that a program or a check supports.
    knows: [support, relevance]
    activates_when: [support > 0]
    strength: 3
    scales_with: [relevance]

  - id: recency
    function: Backs the newest episodes.
    knows: [type, freshness, relevance]
    activates_when: [type = episode]
    strength: 4
    scales_with: [freshness, relevance]
    suppresses: [convention]
    amplifies: [evidence]

  # Each active skill joins the agency as a copy of this agent that backs only that skill.
  - id: procedure
    function: Backs an active skill that fits the action.
    knows: [type, relevance]
    activates_when: [type = skill]
    strength: 12
    scales_with: [relevance]

  # Only the earlier one, so that a decision never shuts out its replacement.
  - id: repetition-censor
    function: Opposes an episode that says what a later one, already chosen, says.
    knows: [overlap, relevance]
    strength: 28
    scales_with: [overlap, relevance]

  # Weaker than wording and meaning, so it can put a repeat last but never shut it out alone.
  - id: routine
    function: Weakens an episode that has happened three times or more.
    knows: [repeats, relevance]
    activates_when: [repeats >= 3]
    strength: 5
    scales_with: [relevance]

  - id: doubt
    function: Weakens a belief that is contested, stale or unverified.
    knows: [type, doubted, relevance]
    activates_when: [type = belief, doubted]
    strength: 4
    scales_with: [relevance]

  # Answers seldom fold so many. It stays because people's own files and stored changes name it.
  - id: habituation
    function: Tunes out an episode repeated so often that it is no longer news.
    knows: [repeats]
    activates_when: [repeats >= 10]
    strength: 50

  - id: hearsay
    function: Opposes an episode that rests only on a client's own report.
    knows: [basis, relevance]
    activates_when: [basis = self-reported]
    strength: 20
    scales_with: [relevance]

agencies:
  - id: relevance
    purpose: Find what the action is about.
    agents: [wording, meaning, association]
    coordination: sum
    emergence: A memory is found by its words, its sense or its company.

  - id: convention
    purpose: Keep the person's rules in view.
    agents: [convention, jurisdiction, turn-taking]
    coordination: sum
    emergence: An old rule outlasts any number of new episodes.

  - id: evidence
    purpose: Prefer what was seen to what was said.
    agents: [evidence, past-failure, novelty, knowledge, proof]
    coordination: sum
    emergence: A failing test outranks "I fixed it".

  - id: recency
    purpose: Prefer the latest word.
    agents: [recency]
    coordination: strongest
    emergence: Of two answers, the newer goes in first.

  - id: procedure
    purpose: Offer a proven way of doing it.
    agents: [procedure]
    coordination: strongest
    emergence: Skills compete with each other for the same task.

  - id: censors
    purpose: Keep the budget for what is worth reading.
    agents: [repetition-censor, routine, doubt, habituation, hearsay]
    coordination: oppose
    emergence: The same thing is not told twice.

rooms:
  - id: debugging
    cues: [debug, fix, bug, flaky, fail, failure, crash, error, broken, traceback, regression,
           hang, corrigir, erro, arreglar, fehler, ошибка, 修复, 报错, バグ]
    wakes: [past-failure, recency]

  - id: writing
    cues: [add, implement, write, create, build, refactor, rename, adicionar, criar, añadir,
           добавь, 添加, 实现, 実装]
    wakes: [jurisdiction, procedure]

  - id: reviewing
    cues: [review, audit, critique, pull request, revisar, ревью, 审查, レビュー]
    wakes: [convention, jurisdiction, doubt]
    suppresses: [recency]

  - id: releasing
    cues: [release, deploy, publish, ship, changelog, rollout, релиз, 发布, リリース]
    wakes: [procedure, past-failure]
    suppresses: [recency]

klines:
  - id: testing
    symbols: [test, pytest, "tests/**", "*_test.*", "*.test.*"]
    wakes: [evidence]

  - id: data
    symbols: [migration, schema, "*.sql", "migrations/**"]
    wakes: [jurisdiction, past-failure]

character:
  default_suppressed: [habituation, hearsay]
