# What is timed, in this order. feature.py explains the keys, and subjects.py the {arguments}.
help:
  user: nobody
  command: --help
login:
  user: nobody
  call: {Auth.Login: {user: viewer, password: "{password}"}}
  page: [fill: {Name: viewer, Password: "{password}"}, click: Sign in]
  shows: "[role=search]"
videos:
  call: {Library.ListVideos: {}}
  command: videos
  page: [open: videos]
browse:
  call: {Library.Browse: {concept: "{cluster}"}}
  command: browse {cluster}
  page: [search: {concept: "{cluster}"}]

text by meaning:
  call: {Library.Search: {text: "{description}"}}
  command: search {description}
  page: [search: {q: "{description}"}]
text of a rare word:
  call: {Library.Search: {text: "{rare_word}"}}
  command: search {rare_word}
  page: [search: {q: "{rare_word}"}]
text of a common word:
  call: {Library.Search: {text: "{common_word}"}}
  command: search {common_word}
  page: [search: {q: "{common_word}"}]
text of a phrase:
  call: {Library.Search: {text: "{phrase}"}}
  command: search {phrase}
  page: [search: {q: "{phrase}"}]
text with counts:
  call: {Library.Search: {text: "{description}", counts: true}}
  command: search {description} --counts
  page: [search: {q: "{description}"}]
  shows: nav.side h2 + .tree li, main .empty
search by shot:
  call: {Library.Search: {shot_id: "{shot.shot_id}"}}
  command: search --shot {shot.shot_id}
  page: [search: {like: "{shot.shot_id}"}]
search in the concept space:
  call: {Library.Search: {shot_id: "{shot.shot_id}", space: concept}}
  command: search --shot {shot.shot_id} --space concept
  page: [search: {like: "{shot.shot_id}", space: concept}]
search in the visual space:
  call: {Library.Search: {shot_id: "{shot.shot_id}", space: visual}}
  command: search --shot {shot.shot_id} --space visual
  page: [search: {like: "{shot.shot_id}", space: visual}]
search by picture:
  call: {Library.Search: {image: "{picture.base64}"}}
  command: search --image {picture.path}
  page: [attach: "{picture.path}"]
search by clip:
  call: {Library.Search: {clip: "{clip.base64}"}}
  command: search --clip {clip.path}
  page: [attach: "{clip.path}"]
search by concept expression:
  call: {Library.Search: {concept: "({shot.concept} or {cluster}) and not face"}}
  command: search --concept "({shot.concept} or {cluster}) and not face"
  page: [search: {concept: "({shot.concept} or {cluster}) and not face", min: "0"}]
search with filters:
  call:
    Library.Search:
      {text: "{description}", channel: "{channel}", aired_from: "2022-01-01T00:00:00Z", min_duration: 1}
  command: search {description} --channel {channel} --aired-from 2022-01-01 --min-duration 1
  page: [search: {q: "{description}", channel: "{channel}", from: "2022-01-01", min: "1"}]
search with grouping:
  call: {Library.Search: {text: "{description}", group_by: video}}
  command: search {description} --group-by video
  page: [search: {q: "{description}", group: video}]
search for a sequence:
  call: {Library.Search: {text: "{description}", then: {search: {text: "{common_word}"}, within: 30}}}
  command: search {description} --then {common_word} --within 30
  page: [search: {q: "{description}", then: "{common_word}", within: "30"}]
search with feedback:
  call: {Library.Search: {text: "{description}", right: ["{shot.shot_id}"], wrong: ["{other.shot_id}"]}}
  command: search {description} --right {shot.shot_id} --wrong {other.shot_id}
  page: [search: {q: "{description}", right: "{shot.shot_id}", wrong: "{other.shot_id}"}]
search exactly:
  call: {Library.Search: {shot_id: "{shot.shot_id}", exact: true}}
  command: search --shot {shot.shot_id} --exact
search, page two:
  before: {Library.Search: {shot_id: "{shot.shot_id}"}}
  call: {Library.Search: {shot_id: "{shot.shot_id}", page_token: "{before.next_page_token}"}}
  page: [search: {like: "{shot.shot_id}"}, click: Show more]

outline:
  call: {Library.GetVideo: {video: "{shot.video_id}"}}
  command: outline {shot.video_id}
  page: [open: "videos/{shot.video_id}"]
  shows: .outline li
transcript:
  call: {Words.GetTranscript: {video: "{spoken}"}}
  command: transcript {spoken}
  page: [open: "videos/{spoken}?tab=transcript"]
  shows: .transcript li
thumbnail:
  uncached: true
  call: {Library.GetThumbnail: {shot_id: "{real.shot_id}"}}
  get: /media/shots/{real.shot_id}.jpg
playlist and first segment:
  uncached: true
  get: /media/videos/{real.video_id}/playlist.m3u8
  page: [open: "videos/{real.video_id}"]
  shows: "[data-state=playing]"
export a shot:
  call: {Library.Export: {clip: {video: "{real.video_id}", start: "{real.start}", end: "{real.end}"}}}
  get: /media/videos/{real.video_id}/export.mp4?start={real.start}&end={real.end}
  command: export {real.video_id} --start {real.start} --end {real.end} -o {folder}/export-{number}.mp4
  page: [open: "videos/{real.video_id}?t={real.start}", click: Export, choose: {Part: This shot}, click: Save]
  shows: &closed "body:not(:has(dialog[open]))"

thread by meaning:
  call: {Threads.GetThread: {shot_id: "{shot.shot_id}", kind: semantic}}
  command: thread {shot.shot_id} --kind semantic
  page: [open: "threads?shot={shot.shot_id}&kind=semantic"]
  shows: .sphere[aria-busy=false]
thread by looks:
  call: {Threads.GetThread: {shot_id: "{shot.shot_id}", kind: visual}}
  command: thread {shot.shot_id} --kind visual
  page: [open: "threads?shot={shot.shot_id}&kind=visual"]
  shows: .sphere[aria-busy=false]
thread by words:
  call: {Threads.GetThread: {shot_id: "{shot.shot_id}", kind: words}}
  command: thread {shot.shot_id} --kind words
  page: [open: "threads?shot={shot.shot_id}&kind=words"]
  shows: .sphere[aria-busy=false]
thread by time:  # the page shows it across every other kind
  call: {Threads.GetThread: {shot_id: "{shot.shot_id}", kind: time}}
  command: thread {shot.shot_id} --kind time

explain:
  user: admin
  call: {Admin.Explain: {user: viewer, shot_id: "{shot.shot_id}"}}
  command: acl explain {shot.shot_id} --as viewer
  page: [open: "videos/{shot.video_id}", click: Who may see it]
  shows: dialog .rule
review queue:
  user: admin
  call: {Admin.ListReviewQueue: {}}
  command: acl review
  page: [open: admin/review]
audit log:
  user: admin
  call: {Admin.ListAudit: {page_size: 50}}
  command: audit
  page: [open: admin/audit]
  shows: main tbody tr
jobs:
  user: admin
  call: {Jobs.ListJobs: {}}
  command: jobs
  page: [open: admin/jobs]
  shows: main tbody tr

# Changes come last. These rules take away only export, so the later subjects stay open.
rule dry run:
  user: admin
  call:
    Admin.AddRule:
      rule: &rule {deny: {concept: "{concept}"}, roles: [viewer], level: export}
      dry_run: true
  command: acl deny --concept {concept} --role viewer --level export --dry-run
  page:
    - open: admin/rules
    - click: Add a rule
    - choose: &form {Effect: deny, Level: export, Concept: "{concept}"}
    - check: viewer
    - click: Show the effect
  shows: .dry-run
add a rule:
  user: admin
  call: &add_rule {Admin.AddRule: {rule: *rule}}
  command: acl deny --concept {concept} --role viewer --level export
  page:
    - open: admin/rules
    - click: Add a rule
    - choose: *form
    - check: viewer
    - click: Show the effect
    - click: Save
  shows: *closed
first search after a rule:
  before: *add_rule
  call: {Library.Search: {shot_id: "{shot.shot_id}"}}
  command: search --shot {shot.shot_id}
  page: [search: {like: "{shot.shot_id}"}]
add a pin:
  user: admin
  call: &add_pin {Curation.AddPin: {shot_id: "{real.shot_id}", pin: {concept: outdoors}}}
  command: pin add --shot {real.shot_id} --concept outdoors
  page: [open: "videos/{real.video_id}", click: Pin a label, choose: {Label: outdoors}, click: Pin]
  shows: *closed
first search after a pin:
  before: *add_pin
  call: {Library.Search: {shot_id: "{shot.shot_id}"}}
  command: search --shot {shot.shot_id}
  page: [search: {like: "{shot.shot_id}"}]
change metadata:
  user: admin
  call: &retitle {Metadata.SetMetadata: {video: "{shot.video_id}", title: "title {number}"}}
  command: metadata set {shot.video_id} --title "title {number}"
  page: [open: "videos/{shot.video_id}", click: Edit the details, fill: {Title: "title {number}"}, click: Save]
  shows: *closed
first search after metadata:
  before: *retitle
  call: {Library.Search: {text: "{description}"}}
  command: search {description}
  page: [search: {q: "{description}"}]
hierarchy dry run:
  user: admin
  call: {Curation.ApplyHierarchy: {file: {content: "{hierarchy.base64}"}, dry_run: true}}
  command: concepts apply {hierarchy.path} --dry-run
  page:
    - open: admin/concepts
    - click: Edit as a file
    - fill: {hierarchy.yaml: "{hierarchy.text}"}
    - click: Show the effect
  shows: .dry-run
