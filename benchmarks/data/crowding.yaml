# Model-written topics for benchmarks/crowding.py. {} stands for a subject.
# A paraphrase states the task without the rule's key word.

subjects: [orders, invoices, users, refunds, coupons, shipments, reviews, carts, products,
           payments, addresses, subscriptions, tickets, teams, reports, warehouses]

topics:
  - name: migrations
    rule: "Every migration needs a down step."
    tasks:
      - "add a migration for {}"
      - "write a migration that indexes {}"
      - "create the {} migration"
    paraphrases: ["change the database schema for {}"]
    command: make migrate
    useful: "backfill a new column in the {} migration"
    error: "ERROR: lock timeout on a table of 40M rows"
    lesson: "A backfill has to go in batches, outside the transaction."

  - name: endpoints
    rule: "New endpoints must check the caller's tenant before anything else."
    tasks:
      - "add an endpoint for {}"
      - "create a GET endpoint that lists {}"
      - "expose a delete endpoint for {}"
    paraphrases: ["add an API route for {}"]
    command: make api-test
    useful: "put the {} endpoint behind the gateway"
    error: "413: response body over the gateway limit"
    lesson: "The gateway cuts responses at 1 MB, so the list needs paging."

  - name: tests
    rule: "Never mock the clock in tests; use the frozen_time fixture."
    tasks:
      - "write tests for {}"
      - "add a unit test covering {}"
      - "extend the {} tests"
    paraphrases: ["raise the coverage of {}"]
    command: pytest -q
    useful: "run the {} tests in parallel"
    error: "FAILED: database is locked"
    lesson: "Workers share one database file unless each gets its own."

  - name: releases
    rule: "Tag a release only from main, after the changelog is merged."
    tasks:
      - "release the {} package"
      - "cut a patch release of {}"
      - "prepare the next {} release"
    paraphrases: ["ship a new version of {}"]
    command: make dist
    useful: "upload the {} release to the index"
    error: "403: file already exists"
    lesson: "The index refuses a version that was yanked; bump it."

  - name: logging
    rule: "Logs must never hold email addresses or other personal data."
    tasks:
      - "add logging to {}"
      - "log every failure in {}"
      - "improve the {} log messages"
    paraphrases: ["trace what happens inside {}"]
    command: make smoke
    useful: "switch {} logging to JSON lines"
    error: "TypeError: Decimal is not serializable"
    lesson: "The JSON formatter needs a default encoder for Decimal."

  - name: dependencies
    rule: "Pin each dependency upgrade in the lock file, in a commit of its own."
    tasks:
      - "upgrade the dependencies of {}"
      - "bump a dependency used by {}"
      - "update the outdated {} dependencies"
    paraphrases: ["move {} to the latest libraries"]
    command: make lock
    useful: "upgrade the HTTP dependency of {} across a major version"
    error: "ImportError: cannot import name Retry"
    lesson: "The retry class moved; the adapter has to be rewritten."

  - name: caching
    rule: "Cache keys always include the locale."
    tasks:
      - "add a cache for {}"
      - "cache the {} lookup"
      - "put {} results in the cache"
    paraphrases: ["memoize the slow {} call"]
    command: make bench
    useful: "warm the {} cache at start-up"
    error: "timeout: readiness probe failed"
    lesson: "Warming blocks the readiness probe; it belongs in a worker."

  - name: forms
    rule: "Every form field needs a visible label, not just a placeholder."
    tasks:
      - "build the {} form"
      - "add validation to the {} form"
      - "add a field to the {} form"
    paraphrases: ["make an input dialog for {}"]
    command: npm run test:ui
    useful: "autosave drafts of the {} form"
    error: "Error: maximum update depth exceeded"
    lesson: "Saving inside the change effect loops; debounce it."

  - name: jobs
    rule: "Background jobs must be idempotent, because the queue redelivers."
    tasks:
      - "add a background job for {}"
      - "schedule a nightly {} job"
      - "move {} work into a job"
    paraphrases: ["process {} asynchronously in a worker"]
    command: make worker-test
    useful: "split the {} job into chunks"
    error: "WorkerLost: killed, out of memory"
    lesson: "Loading all ids first exhausts memory; use a cursor."

  - name: exports
    rule: "CSV exports use UTF-8 with a BOM so that Excel opens them."
    tasks:
      - "add a CSV export of {}"
      - "export {} as CSV"
      - "add a column to the {} export"
    paraphrases: ["let users download {} as a spreadsheet"]
    command: make export-test
    useful: "stream the large {} export"
    error: "502: upstream closed after 30 s"
    lesson: "The proxy buffers the stream unless buffering is turned off."

  - name: flags
    rule: "A feature flag needs an owner and an expiry date."
    tasks:
      - "add a feature flag for {}"
      - "put {} behind a flag"
      - "roll out the {} flag"
    paraphrases: ["gate the new {} behind a toggle"]
    command: make flags
    useful: "remove the old {} flag"
    error: "KeyError: flag still read by the mobile API"
    lesson: "Old mobile clients still read it; keep a constant default."

  - name: emails
    rule: "Send email through the outbox table, never straight from a request."
    tasks:
      - "send an email about {}"
      - "add an email template for {}"
      - "email users when {} change"
    paraphrases: ["notify customers about {}"]
    command: make mail-test
    useful: "attach a PDF to the {} email"
    error: "552: message size exceeds the limit"
    lesson: "Attachments over 7 MB bounce; link to the file."

  - name: docker
    rule: "Docker images run as a non-root user."
    tasks:
      - "write a Docker image for {}"
      - "shrink the {} Docker image"
      - "update the base image of {}"
    paraphrases: ["containerise the {} service"]
    command: docker build .
    useful: "move the {} image to Alpine"
    error: "error: no wheel for musl, compiler missing"
    lesson: "There are no musl wheels for the driver; stay on slim."

  - name: translations
    rule: "Translation strings use named placeholders, never concatenation."
    tasks:
      - "translate the {} page"
      - "add German translations for {}"
      - "extract the {} strings for translation"
    paraphrases: ["localise the {} screen"]
    command: make i18n
    useful: "translate the plural messages of {} to Polish"
    error: "msgfmt: wrong number of plural forms"
    lesson: "Polish has three plural forms; the header must say so."

  - name: metrics
    rule: "Metric labels must never hold user ids; cardinality explodes."
    tasks:
      - "add a metric for {}"
      - "report {} latency as a metric"
      - "add metrics to the {} handler"
    paraphrases: ["instrument {} for the dashboard"]
    command: make metrics-test
    useful: "collect {} metrics from forked workers"
    error: "ValueError: duplicated timeseries"
    lesson: "Forked workers need the multiprocess registry."

  - name: webhooks
    rule: "Verify a webhook's signature before parsing its body."
    tasks:
      - "handle the {} webhook"
      - "add a webhook receiver for {}"
      - "accept a new {} webhook event"
    paraphrases: ["receive the provider's callback for {}"]
    command: make hooks-test
    useful: "replay missed {} webhooks"
    error: "IntegrityError: duplicate event id"
    lesson: "Replays arrive out of order and twice; upsert by event id."

  - name: queries
    rule: "SQL queries take bound parameters, never formatted strings."
    tasks:
      - "write a query for {}"
      - "speed up the {} query"
      - "add a filter to the {} query"
    paraphrases: ["fetch {} from the database by date"]
    command: make db-test
    useful: "paginate the {} query with an offset"
    error: "canceled: statement timeout"
    lesson: "Deep offsets scan everything; page by key."

  - name: docs
    rule: "Documentation examples must run under doctest."
    tasks:
      - "write documentation for {}"
      - "update the {} documentation"
      - "add an example to the {} documentation"
    paraphrases: ["explain {} in the user guide"]
    command: make docs
    useful: "move the {} documentation to a new section"
    error: "linkcheck: 14 broken anchors"
    lesson: "Moved pages need redirects or inbound links break."

  - name: uploads
    rule: "Check an upload's type by its content, not its extension."
    tasks:
      - "allow uploads for {}"
      - "add an image upload to {}"
      - "raise the upload limit for {}"
    paraphrases: ["let people attach files to {}"]
    command: make storage-test
    useful: "resume interrupted {} uploads"
    error: "EntityTooSmall: part under 5 MB"
    lesson: "Every part but the last must be at least 5 MB."

  - name: pricing
    rule: "Prices are integer cents; never use floats for money."
    tasks:
      - "calculate the price of {}"
      - "add a discount to {} prices"
      - "show the total price for {}"
    paraphrases: ["work out what to charge for {}"]
    command: make billing-test
    useful: "convert {} prices to yen"
    error: "AssertionError: 100 != 10000"
    lesson: "Yen has no minor unit, so the exponent must come from the currency."

  - name: cli
    rule: "CLI commands print errors to stderr and exit non-zero."
    tasks:
      - "add a CLI command for {}"
      - "add a flag to the {} command"
      - "write the {} subcommand for the CLI"
    paraphrases: ["make a terminal tool that lists {}"]
    command: make cli-test
    useful: "pipe the {} command into head"
    error: "BrokenPipeError: [Errno 32]"
    lesson: "The closed pipe has to be caught at the entry point."

  - name: permissions
    rule: "Permissions are denied by default and granted by role only."
    tasks:
      - "add a permission for {}"
      - "restrict {} to the admin permission"
      - "check permissions on {}"
    paraphrases: ["limit who may see {}"]
    command: make auth-test
    useful: "inherit {} permissions from the parent team"
    error: "RecursionError: team is its own ancestor"
    lesson: "Teams can form a cycle; walk them with a visited set."

  - name: search
    rule: "Rebuild a search index under a new name, then swap the alias."
    tasks:
      - "add {} to the search index"
      - "reindex {} for search"
      - "tune search ranking for {}"
    paraphrases: ["make {} findable by keyword"]
    command: make search-test
    useful: "change the analyzer of the {} search index"
    error: "400: mapper cannot be changed"
    lesson: "An analyzer cannot change in place on an open index."

  - name: infrastructure
    rule: "Run terraform plan and paste it in the pull request before any apply."
    tasks:
      - "add a terraform bucket for {}"
      - "write the terraform module for {}"
      - "resize the {} cluster in terraform"
    paraphrases: ["provision cloud resources for {}"]
    command: terraform validate
    useful: "rename the {} terraform module"
    error: "Plan: 9 to destroy"
    lesson: "A rename destroys everything unless there is a moved block."

other_rules:
  - Keep commit subjects under 60 characters.
  - Use pnpm, never npm or yarn.
  - Prefer dataclasses to dictionaries across module boundaries.
  - Do not add a comment that only restates the code.
  - Ask before deleting any file that git does not track.
  - Branch names start with the ticket number.
  - Write in British English.
  - Never force-push to a shared branch.
  - Functions take keyword arguments when there are more than three.
  - Store every timestamp in UTC.
  - Do not catch a bare exception.
  - Use pathlib for file paths.
  - Keep pull requests under 400 changed lines.
  - Prefer early returns to nested conditions.
  - Public functions need type annotations.
  - Do not edit generated files by hand.
  - Use the design tokens for colours, never hex values.
  - React components are functions, not classes.
  - Put shared fixtures in conftest.
  - Read settings from the environment in one module only.
  - Answer briefly, without a closing summary.
  - No wildcard imports.
  - Every outgoing HTTP call has a timeout.
  - Identifiers in URLs are UUIDs, not row numbers.
  - Soft-delete customer records; never remove the row.
  - Shell scripts start with set -euo pipefail.
  - Run the linter before you say that you are done.
  - Do not introduce a new framework without asking.
  - Name booleans as questions, such as is_open.
  - Use tabs in Makefiles and spaces elsewhere.
  - Keep the domain layer free of framework imports.
  - A TODO needs a ticket number.
  - Prefer composition to inheritance.
  - Retry with jittered backoff, at most five times.
  - Error messages say what to do next.
  - Icons come from the shared sprite.
  - Do not write to the vendor folder.
  - Rebase on main before opening a pull request.
  - Enums are stored by name, not by number.
  - Pages must work without JavaScript.
  - Secrets come from the vault, never from a file in the repository.
  - Deprecate for one minor version before removing anything public.
  - Dates in the interface follow the user's locale.
  - Avoid global mutable state.
  - Each service owns its tables; others go through its API.
  - Use the staging account for anything that costs money.
  - Sort imports with the formatter, not by hand.
  - Tests must not touch the network.
  - Add a changelog line for every change that users can see.
  - Prefer small pure functions to methods on large classes.
  - Write a failing test before fixing a bug.
  - Update the OpenAPI file when a response changes.
  - Use snake_case for JSON fields.
  - Keep the main bundle under 200 kB.
  - Record architecture decisions in the adr folder.
  - Never disable a lint rule for a whole file.
  - Create feature branches from main only.
  - Show the diff before you commit.
  - Validate input at the edge, once.
  - Background colours must meet the AA contrast ratio.
