// F1's hooks for pi, which takes them as an extension.
import { ask, isTheSession } from "../wire.js";

export default function (pi) {
  if (!isTheSession()) return;

  pi.on("session_start", async (_, { cwd }) => void (await ask({ kind: "start", cwd })));
  pi.on("session_compact", async () => void (await ask({ kind: "other", forgot: true })));
  pi.on("agent_end", () => void ask({ kind: "stop" }));

  pi.on("before_agent_start", async ({ prompt }, { cwd, sessionManager }) => {
    const { context } = await ask({ kind: "prompt", conversation: sessionManager.getSessionId(), cwd, prompt });
    return context ? { message: { customType: "f1", content: context, display: false } } : undefined;
  });

  pi.on("tool_result", ({ toolName, input }, { cwd }) => {
    if (toolName === "edit" || toolName === "write") ask({ kind: "tool", cwd, path: input.path });
  });
}
