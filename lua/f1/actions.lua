-- Until the review and compose have moved.
return { existing = require("f1.session").existing, recipient = require("f1.ui.sessions").recipient }
