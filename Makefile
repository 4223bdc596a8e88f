# Every target finds the tools that it needs, or installs them into .tools/.
tool = $(or $(shell NVIM_VERSION=$(NVIM_VERSION) scripts/tool $(1)),$(error $(1) could not be installed))
NVIM_BIN = $(call tool,nvim)
BUSTED = BUSTED="$(call tool,busted)" "$(NVIM_BIN)/nvim" --clean -l tests/support/busted.lua
SANDBOX = tests/agents/sandbox.sh AGENT_BIN="$(call tool,agents)" MORE_AGENT_BIN="$(call tool,more-agents)" \
	AIDER_BIN="$(call tool,aider)" NODE_BIN="$(call tool,node)"
LUA = build.lua plugin lua tests scripts

# A developer's library is built from the sources in front of them.
export F1_FROM_SOURCE = 1

.PHONY: build run test test-rust test-lua test-agents test-plugins lint cross-lint format
.PHONY: bench bench-map bench-brief bench-editor bench-agents dist picture

build:
	@"$(NVIM_BIN)/nvim" --clean -l build.lua

# PROJECT is the folder to open; this repository unless given.
run: build
	@cd "$(or $(PROJECT),.)" && "$(NVIM_BIN)/nvim" --clean -u "$(CURDIR)/scripts/demo/init.lua"

test: test-rust test-lua

test-rust:
	cargo test --locked

# ARGS go to busted, for example ARGS=--filter=review.
test-lua: build
	@TMUX_BIN="$(call tool,tmux)" GRAPHIFY_BIN="$(call tool,graphify)" $(BUSTED) $(ARGS) tests/spec

test-agents: build
	@$(SANDBOX) TMUX_BIN="$(call tool,tmux)" GRAPHIFY_BIN="$(call tool,graphify)" $(BUSTED) $(ARGS) tests/agents

# PLUGINS is a folder with checkouts of the explorers and pickers that CONTRIBUTING.md lists.
test-plugins: build
	@PLUGINS="$(PLUGINS)" $(BUSTED) $(ARGS) tests/plugins

lint: export PATH := $(CURDIR)/.tools/lint/bin:$(PATH)
lint:
	@test -d "$(call tool,lint)"
	cargo fmt --check
	cargo clippy --locked --all-targets -- --deny warnings
	stylua --check $(LUA)
	selene --config scripts/lint/selene.toml $(LUA)
	ruff check --config scripts/lint/ruff.toml scripts tests && ruff format --check --config scripts/lint/ruff.toml scripts tests
	VIMRUNTIME="$$("$(NVIM_BIN)/nvim" --clean --headless '+lua io.write(vim.env.VIMRUNTIME)' +q)" \
		lua-language-server --check=. --checklevel=Hint --logpath=.tools/luals
	actionlint

cross-lint:
	scripts/cross-lint

format:
	cargo fmt
	"$(call tool,lint)/stylua" $(LUA)
	"$(call tool,lint)/ruff" format --config scripts/lint/ruff.toml scripts tests

# REPOS are local git repositories to measure on. See doc/benchmarks.md.
bench: bench-map bench-brief bench-editor

bench-map: build
	@PATH="$(NVIM_BIN):$(call tool,graphify):$$PATH" scripts/bench/map.py $(REPOS)

# SETS are REPO, REPO@COMMIT or REPO=TASKS.jsonl; REPOS unless given.
bench-brief: build
	@PATH="$(NVIM_BIN):$(call tool,node):$$PATH" scripts/bench/brief.py \
		--codegraph "$(call tool,codegraph)/codegraph" $(or $(SETS),$(REPOS)) $(ARGS)

PARTS = editor link review sessions
bench-editor: build
	@for part in $(PARTS); do \
		TMUX_BIN="$(call tool,tmux)" "$(NVIM_BIN)/nvim" --clean -l scripts/bench/$$part.lua $(REPOS) || exit; done

bench-agents: build
	@$(SANDBOX) SIDEKICK="$(SIDEKICK)" "$(NVIM_BIN)/nvim" --clean -l scripts/bench/agents.lua

# The sources go along: the library is checked against them, and `:F1 build` keeps working.
ARCHIVE = dist/f1.nvim-$(shell uname -sm | tr 'A-Z ' 'a-z-').tar.gz
dist: build
	@rm -rf dist && mkdir -p dist/f1.nvim
	@git ls-files -z -- . ':!tests' | tar --null -T - -cf - lib | tar -C dist/f1.nvim -xf -
	@"$(NVIM_BIN)/nvim" --clean --headless '+helptags dist/f1.nvim/doc' +q
	@tar -C dist -czf $(ARCHIVE) f1.nvim && rm -r dist/f1.nvim && echo $(ARCHIVE)

picture: build
	@$(SANDBOX) PATH="$(call tool,picture):$(NVIM_BIN):$$PATH" python3 scripts/demo/picture.py doc
