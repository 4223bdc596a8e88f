---@meta
-- What an agent's file can say. Patterns are Vim's "very magic" ones, matched against one row at a time.

---@class f1.Agent
---@field cmd string[] the program and its arguments
---@field label? string its name in messages
---@field env? table<string, string>
---@field install? string how to get it
---@field places? string[] where its installers put the program, when that isn't on PATH
---@field resume? string[] arguments that continue its last conversation
---@field resume_id? string[] arguments that continue one conversation, whose id replaces `{id}`
---@field flags? f1.Flags
---@field reads? string[] it reads the first of these files that exists, so the block goes there
---@field reads_too? fun(call: f1.Invocation): string[] those that its settings add to them
---@field reads_limit? integer how many bytes of them it reads
---@field import? f1.Import lines for the file that it reads instead
---@field skips_ignored? boolean it won't open git-ignored files, and only gets F1's through `import`
---@field tool_limit? integer the largest file, in bytes, that its model surely gets whole
---@field channel? fun(call: f1.Invocation, text: string, write: f1.Write) makes `call` carry lasting instructions, or raises
---@field channel_skips_resumed? boolean a resumed conversation keeps its old instructions
---@field link? f1.Link
---@field denied? fun(call: f1.Invocation): string[] what its settings keep it from reading, as lines of a .gitignore in the root
---@field mention? fun(path: string, first: integer?, last: integer?): string? nil when it would attach nothing
---@field escape_at? boolean it takes every `@` for a mention, unless a backslash is before it
---@field submit_key? string the bytes that submit a message, if they are not those of Enter
---@field enter_gap? integer least milliseconds between a paste and Enter
---@field screen? f1.Looks without it, F1 goes by what all agents have in common
---@field overrides? fun(call: f1.Invocation): table those of these fields that its settings or arguments change

---The arguments that change what a launch must do.
---@class f1.Flags
---@field resume? string[] bring an old conversation back
---@field task? string[] give it a task at once. So does a word that is no option's value.
---@field elsewhere? string[] make it work in another folder
---@field valued? string[] take the next word as their value

---How an agent is to be started. The link and the channel add to it.
---@class f1.Invocation
---@field cmd string[] the agent's `cmd`, which may be a wrapper with arguments of its own
---@field args string[] what follows F1's own arguments
---@field env table<string, string> the variables to add
---@field root string the project
---@field dir string the folder that it starts in

---@alias f1.Write fun(name: string, text: string): string writes a private file for this launch, and returns its path

---How a CLI is given hooks and the MCP server for one launch, and what its hooks say.
---@class f1.Link
---@field connect fun(call: f1.Invocation, setup: f1.LinkSetup) raises if that would cost the user something of theirs
---@field read fun(event: string, payload: table): f1.Report?
---@field reply fun(event: string, text: string): table what a hook prints to give the model `text`
---@field capacity? fun(event: string, parts: integer): integer, integer how many hooks the event has, and the bytes that each can add
---@field is_off? fun(call: f1.Invocation): string? why its hooks won't run, asked once it takes input
---@field reports_start? boolean its hooks speak before the first prompt
---@field dialog? { shows: string, why: string } a question that the hooks cause, and what to tell the user then
---@field verdict? fun(payload: table, accepted: boolean, changed: { before: string, after: string }?): table what a waiting hook prints to answer a request to edit
---@field takes_changes? boolean `verdict` can carry the user's changes to the edit
---@field keys? { shows: string, accept: string, reject: string } how its dialog is answered, where a hook can't wait

---A hook's command is `"$F1_NVIM" -l "$F1_HOOK" EVENT [NUMBER]`. The variables are set for the launch.
---@class f1.LinkSetup
---@field server string[] the command of the MCP server
---@field tools string[] the server's tools
---@field variables string[] the names of those that the server needs
---@field parts integer how many hooks of 9,000 bytes the instructions fill
---@field write f1.Write

---What a hook said, in F1's terms.
---@class f1.Report
---@field kind "start"|"prompt"|"permission"|"tool"|"stop"|"other"
---@field conversation? string
---@field cwd? string
---@field prompt? string
---@field forgot? boolean the model has lost what it was told: a clear or a compaction
---@field listens? boolean the hook can add text for the model
---@field edited? string[] paths
---@field proposal? f1.Edit[] what it asks permission for
---@field will_ask? f1.Edit[] the same, for a permission that may yet be given without asking

---@class f1.Edit
---@field path string
---@field apply fun(before: string): string? the file's text afterwards, with LF line ends; nil if the edit doesn't fit

---@class f1.Looks
---@field boxes f1.Box[] the forms that its input box takes
---@field placeholder? string what an empty box shows
---@field suggests? boolean it fills an empty box with a suggestion after a turn
---@field reply? string what stands before a reply
---@field dialog? string a row of a question that F1 would not know by its shape
---@field working? string a row that shows a turn is running
---@field working_title? string
---@field awaits_status? boolean it shows a box before it takes input, and then sends a status

---@class f1.Box
---@field prompt string starts its first row
---@field top? string the row above it; without one it starts at the last `prompt`
---@field bottom? string the row below it; without one it reaches the end of the screen
---@field footer? boolean the rows after its last blank one are not input
---@field just_below? string it is a few rows below the last of this kind, where no echo is
---@field unless_below? string a row that shows it to be the echo of a message, drawn alike
