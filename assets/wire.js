// How a script that a CLI has loaded speaks to the editor, as lua/f1/link/programs/wire.lua does.
// Nothing here may fail or hold up a turn.
import { appendFile } from "node:fs";
import { connect } from "node:net";

const PATIENCE_MS = 500;

export function ask(payload) {
  return new Promise((resolve) => {
    const socket = connect(process.env.F1_LINK);
    const finish = (reply) => {
      clearTimeout(timer);
      socket.destroy();
      resolve(reply ?? {});
    };
    let timer = setTimeout(finish, PATIENCE_MS);
    let received = "";
    socket.setEncoding("utf8");
    socket.on("error", () => {
      // An agent that outlives its editor leaves its reports in a file, for the next editor to read.
      const missed = JSON.stringify({ event: payload.kind, payload: JSON.stringify({ ...payload, diff: undefined }) });
      if (process.env.F1_MISSED) appendFile(process.env.F1_MISSED, missed + "\n", { mode: 0o600 }, () => {});
      finish();
    });
    socket.on("close", () => finish());
    socket.on("data", (chunk) => {
      const lines = (received + chunk).split("\n");
      received = lines.pop();
      for (const message of lines.map((line) => JSON.parse(line))) {
        if (message.wait === undefined) return finish(message.result);
        clearTimeout(timer);
        timer = message.wait > 0 ? setTimeout(finish, message.wait) : undefined;
      }
    });
    const request = { key: process.env.F1_LINK_ID, ask: "hook", event: payload.kind, payload: JSON.stringify(payload) };
    socket.write(JSON.stringify(request) + "\n");
  });
}

// A CLI that the agent starts inherits the link's variables, but is not the session.
export function isTheSession() {
  process.env.F1_LINK_OWNER ??= `${process.pid} ${process.env.F1_LINK_ID}`;
  const [owner, key] = process.env.F1_LINK_OWNER.split(" ");
  return key !== process.env.F1_LINK_ID || owner === String(process.pid);
}
