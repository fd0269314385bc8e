// Made by `kb connect pi`, and removed by `kb disconnect pi`.
// pi has no command hooks, so this passes its events to `kb hook pi`.
// When kb has to replace this file, a copy with your edits is kept beside it.
// @ASKING@

const PASSED_ON = ["session_start", "session_compact", "session_tree", "agent_settled", "session_shutdown"]

const payloadFor = (name, context) => ({
  hook_event_name: name,
  session_id: context.sessionManager.getSessionId(),
  transcript_path: context.sessionManager.getSessionFile(),
  cwd: context.cwd,
})
const show = (context, notice) => notice && context.hasUI && context.ui.notify(notice, "info")
// pi logs it apart from the person's words.
const hidden = (content) => ({ customType: "kb", content, display: false })

export default function (pi) {
  // Notes for a prompt on which the agent has yet to start.
  const waiting = []

  for (const name of PASSED_ON) {
    pi.on(name, async (_, context) => {
      show(context, (await ask(payloadFor(name, context))).systemMessage)
    })
  }

  pi.on("input", async ({ text, source, streamingBehavior }, context) => {
    const isTyped = source !== "extension"
    const reply = await askAboutPrompt({ ...payloadFor("input", context), prompt: isTyped ? text : "" })
    if (reply.decision === "block") {
      show(context, reply.reason)
      return { action: "handled" }
    }
    show(context, reply.systemMessage)
    // pi's log says neither of these, and kb needs them to tell the person's words from a program's.
    const headless = context.mode !== "tui"
    if (headless || !isTyped) pi.appendEntry("kb", { headless, sent: isTyped ? "" : text.slice(0, 80) })
    const notes = reply.hookSpecificOutput?.additionalContext
    if (notes && streamingBehavior) pi.sendMessage(hidden(notes), { deliverAs: streamingBehavior })
    else if (notes) waiting.push(notes)
    return { action: "continue" }
  })

  pi.on("before_agent_start", () => (waiting.length ? { message: hidden(waiting.splice(0).join("\n")) } : {}))

  pi.on("tool_call", async (event, context) => {
    try {
      const call = { tool_name: event.toolName, tool_input: event.input }
      const { reason, notice } = await askAboutCall({ ...payloadFor("tool_call", context), ...call })
      show(context, notice)
      if (reason) return { block: true, reason }
    } catch {
      // pi stops a call whose handler throws.
    }
  })
}
