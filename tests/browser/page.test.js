// One file, so that Chromium starts once.

import "./checking.js";
import "./input.js";
import "./privacy.js";
import "./access.js";
