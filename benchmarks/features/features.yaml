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
who am I:
  call: {Auth.WhoAmI: {}}
videos by name:
  call: {Library.ListVideos: {containing: "{common_word}", page_size: 60}}
  command: videos --containing {common_word}
  page: [open: "videos?name={common_word}"]
videos that are still mined:
  call: {Library.ListVideos: {readiness: mining}}
collections:
  call: {Collections.ListCollections: {}}
  command: collection list
one shot:
  call: {Library.GetShot: {shot_id: "{shot.shot_id}"}}
1,000 shots:
  call: {Library.GetShots: {shot_ids: {times: 1000, each: "{shot.shot_id}"}}}
browse:
  call: {Library.Browse: {concept: "{cluster}"}}
  command: browse {cluster}
  page: [search: {concept: "{cluster}"}]

text by meaning:
  call: {Library.Search: {text: "{description}"}}
  command: search {description}
  page: [search: {q: "{description}"}]
question:
  call: {Library.Search: {text: "where is {description}?", fields: [meaning]}}
  command: search "where is {description}?" --field meaning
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
search in a collection:
  call: {Library.Search: {text: "{description}", collection: collection 0}}
  command: search {description} --collection "collection 0"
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
  call: {Library.Search: {shot_id: "{shot.shot_id}", page_token: "{Search.next_page_token}"}}
  page: [search: {like: "{shot.shot_id}"}, click: Show more]
batch of 100 searches:
  call: {Library.SearchBatch: &batch {searches: {times: 100, each: {shot_id: "{shot.shot_id}"}}}}
stream of 10 such batches:
  call: {Library.SearchStream: {times: 10, each: *batch}}
search under a mask:
  user: masked
  call: {Library.Search: {text: "{description}"}}
feed of all videos:
  once: true
  call: &feed {Changes.WatchVideos: {}}
  command: changes
feed, resumed:
  before: *feed
  call: {Changes.WatchVideos: {resume_token: "{WatchVideos.resume_token}"}}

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
captions:
  call: {Words.GetCaptions: {clip: {video: "{spoken}"}}}
  get: /media/videos/{spoken}/captions.vtt
chapters:
  call: {Words.GetChapters: {video: "{spoken}"}}
  command: chapters list {spoken}
address of a stream:
  call: {Library.GetPlayback: {clip: {video: "{real.video_id}"}}}
poster:
  uncached: true
  get: /media/videos/{real.video_id}/poster.jpg
thumbnail:
  uncached: true
  call: {Library.GetThumbnail: {shot_id: "{real.shot_id}"}}
  get: /media/shots/{real.shot_id}.jpg
playlist and first segment:
  uncached: true
  get: /media/videos/{real.video_id}/playlist.m3u8
  page: [open: "videos/{real.video_id}"]
  shows: "[data-state=playing]"
the same under a mask:
  user: masked
  uncached: true
  get: /media/videos/{real.video_id}/playlist.m3u8
export a transcript:
  call: {Library.Export: {transcript: {clip: {video: "{spoken}"}}, format: srt}}
  command: transcript {spoken} --output {folder}/export-{number}.srt
export 1,000 hits as a list:
  call: {Library.Export: {search: {shot_id: "{shot.shot_id}", k: 1000}, format: csv}}
  command: search --shot {shot.shot_id} -k 1000 --output {folder}/export-{number}.csv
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
neighbourhood:
  call: {Threads.GetNeighbourhood: {shot_id: "{shot.shot_id}"}}
thread settings:
  user: admin
  call: {Threads.ConfigureThreads: {}}

make a playlist of 20 clips:
  call: &playlist
    Playlists.CreatePlaylist:
      {title: "list {number}", clips: {times: 20, each: {clip: {video: "{real.video_id}"}}}}
playlists:
  call: {Playlists.ListPlaylists: {}}
  command: playlist list
  page: [open: playlists]
  shows: &table main tbody tr
open a playlist:
  before: *playlist
  call: {Playlists.GetPlaylist: &made {playlist: "{CreatePlaylist.playlist.playlist_id}"}}
  command: playlist show "list {number}"
  page: [open: "playlists/{CreatePlaylist.playlist.playlist_id}"]
  shows: .clips li
add a clip:
  before: *playlist
  call: {Playlists.EditPlaylist: {<<: *made, add: [clip: {video: "{real.video_id}"}]}}
  command: playlist add "list {number}" {real.video_id}
delete a playlist:
  before: *playlist
  call: {Playlists.DeletePlaylist: *made}
options for links:
  call: {Links.GetLinkOptions: {}}
make a link:
  call: &link {Links.CreateLink: {clip: {video: "{real.video_id}"}}}
  command: link create {real.video_id}
  page: [open: "videos/{real.video_id}", click: Share, click: Create the link]
  shows: .copyable
links:
  call: {Links.ListLinks: {}}
  command: link list
  page: [open: links]
  shows: *table
open a link:
  user: nobody
  before: *link
  call: {Links.OpenLink: {secret: {fragment: "{CreateLink.path}"}}}
resume links:
  call: {Links.ResumeLinks: {all: true}}
revoke a link:
  before: *link
  call: {Links.RevokeLink: {link_id: "{CreateLink.link.link_id}"}}

a manager's rules:
  user: manager
  call: {Admin.GetPolicy: {}}
  command: acl show
  page: [open: admin/rules]
  shows: .rules li
a manager's dry run:
  user: manager
  call: {Admin.AddRule: {rule: {deny: {concept: "{concept}"}, roles: [viewer]}, dry_run: true}}
  command: acl deny --concept {concept} --role viewer --dry-run
a manager's pins:
  user: manager
  call: {Curation.ListPins: {}}
a manager's usage:
  user: manager
  call: {Viewings.ListViewingTotals: {}}
  command: audit totals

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
review items:
  user: admin
  call: &items {Review.ListReviewItems: {page_size: 24}}
  command: review list
  page: [open: admin/review]
audit log:
  user: admin
  call: {Admin.ListAudit: {page_size: 50}}
  command: audit
  page: [open: admin/audit]
  shows: *table
audit log, by a word:
  user: admin
  call: {Admin.ListAudit: {containing: "{common_word}"}}
  command: audit --containing {common_word}
prune the log, dry run:
  user: admin
  call: {Admin.PruneAudit: {before: "2020-01-01T00:00:00Z", dry_run: true}}
viewings:
  user: admin
  call: {Viewings.ListViewings: {}}
  command: audit viewings
  page: [open: admin/viewings]
  shows: *table
usage:
  user: admin
  call: {Viewings.ListViewingTotals: {}}
  page: [open: admin/usage]
  shows: *table
usage of all videos, as CSV:
  user: admin
  get: /viewings/totals.csv
users:
  user: admin
  call: {Admin.ListUsers: {}}
  command: user list
  page: [open: admin/people]
  shows: *table
tokens:
  user: admin
  call: {Admin.ListTokens: {}}
concepts:
  user: admin
  call: {Curation.GetHierarchy: {}}
  command: concepts show
  page: [open: admin/concepts]
  shows: *table
progress of re-filing:
  user: admin
  call: {Curation.GetRefiling: {}}
improvements:
  user: admin
  call: {Improvements.ListImprovements: {}}
  command: improve list
absent videos:
  user: admin
  call: {Jobs.ListAbsentVideos: {}}
  command: absent
feed of jobs, resumed:
  user: admin
  before: {Changes.WatchJobs: {}}
  call: {Changes.WatchJobs: {resume_token: "{WatchJobs.resume_token}"}}
jobs:
  user: admin
  call: {Jobs.ListJobs: {}}
  command: jobs
  page: [open: admin/jobs]
  shows: *table

# Changes come last.
upload a clip:
  user: admin
  call: {Jobs.Upload: [{name: "{number}.mp4", size: "{clip.size}", data: "{clip.base64}"}]}
  command: ingest --no-wait {clip.path}
  after: &cancel_all {Jobs.CancelJob: {all: true}}
start a resumable upload:
  user: admin
  once: true
  call: &start {Jobs.StartUpload: {name: "{number}.mp4", size: 1000000000}}
send 8 MiB of it:
  user: admin
  before: *start
  call: {Jobs.ContinueUpload: {upload_id: "{StartUpload.upload_id}", data: {lines: "{number:8388608}"}}}
  after: &cancel_upload {Jobs.CancelUpload: {upload_id: "{StartUpload.upload_id}"}}
cancel it:
  user: admin
  before: *start
  call: *cancel_upload
queue a video's mining:
  user: admin
  call: &remine {Jobs.Remine: {videos: ["{real.video_id}"]}}
  command: remine --no-wait {real.video_id}
  after: *cancel_all
one job:
  user: admin
  before: *remine
  call: {Jobs.GetJob: &job {job_id: "{Remine.job_ids[0]}"}}
  after: *cancel_all
cancel a job:
  user: admin
  before: *remine
  call: {Jobs.CancelJob: *job}
retry a job:
  user: admin
  before: {<<: *remine, Jobs.CancelJob: *job}
  call: {Jobs.RetryJob: *job}
  after: *cancel_all

add subtitles:
  user: admin
  call: &subtitle
    Words.AddSubtitles: {video: "{real.video_id}", name: "{subtitles.path.name}", content: "{subtitles.base64}"}
  command: subtitles add {real.video_id} {subtitles.path}
  after: &unsubtitle {Words.RemoveSubtitles: {video: "{real.video_id}", name: "{subtitles.path.name}"}}
remove them:
  user: admin
  before: *subtitle
  call: *unsubtitle
remove a track:
  user: admin
  before: *subtitle
  call: {Editor.RemoveTrack: &track {video: "{real.video_id}", track: "{AddSubtitles.track}"}}
edit a line:
  user: manager
  before: *subtitle
  call:
    Editor.EditLines:
      <<: *track
      edits: [{before: {end: 1, text: the cystic duck}, after: {end: 1, text: the cystic duct}}]
  command: words edit {real.video_id} 0.5 --track {AddSubtitles.track} --text "the cystic duct"
  page:
    - open: "videos/{real.video_id}?tab=editor&track={AddSubtitles.track}"
    - click: "0:00 the cystic duck"
    - fill: {Words: the cystic duct}
    - click: Save
  shows: .editor > small
  after: *unsubtitle
first search after new words:
  before: *subtitle
  call: {Library.Search: {text: the cystic duck}}
  after: *unsubtitle
replace a rare word everywhere, dry run:
  user: admin
  call: {Editor.ReplaceTerm: {term: "{rare_word}", replacement: other, dry_run: true}}
  command: words replace {rare_word} other --dry-run
add a chapter:
  user: admin
  call: &chapter {Editor.EditChapter: {video: "{spoken}", after: {start: 0.7, title: Opening}}}
  command: chapters add {spoken} 0.7 Opening
  after: &reset {Editor.ResetChapters: {video: "{spoken}"}}
reset the chapters:
  user: admin
  before: *chapter
  call: *reset
set a glossary:
  user: admin
  before: {Speech.GetGlossary: {collection: collection 1}}
  call:
    Speech.SetGlossary:
      {collection: collection 1, based_on: "{GetGlossary.version}", terms: {times: 1000, each: "term {number}"}}
  command: glossary set {glossary.path} --collection "collection 1" --based-on {GetGlossary.version}
glossary:
  user: admin
  call: {Speech.GetGlossary: {collection: collection 1}}
  page: [open: "admin/collections?name=collection 1", click: Glossary]
  shows: dialog textarea
language:
  user: admin
  call: {Speech.GetLanguage: {video: "{real.video_id}"}}
set the language:
  user: admin
  call: {Speech.SetLanguage: {video: "{real.video_id}", language: fr}}
  after: {Speech.SetLanguage: {video: "{real.video_id}"}, Jobs.CancelJob: {all: true}}

boxes:
  user: admin
  call: &boxes {Masks.ListBoxes: {video: "{real.video_id}"}}
  command: masks list {real.video_id}
  page: [open: "videos/{real.video_id}?tab=masks"]
  shows: .box-list li
draw a box:
  user: admin
  call: &draw {Masks.DrawBox: {video: "{real.video_id}", kind: faces, box: {end: 1, right: 0.2, bottom: 0.2}}}
undo it:
  user: admin
  before: *draw
  call: {Masks.RemoveCorrection: {video: "{real.video_id}", correction_id: "{DrawBox.correction_id}"}}
clear a track:
  user: admin
  before: *boxes
  call: {Masks.ClearTrack: {video: "{real.video_id}", track_id: "{ListBoxes.tracks[0].track_id}"}}

add a user:
  user: admin
  call: {Admin.AddUser: {name: "user{number}", roles: [viewer]}}
  command: user add user{number} --role viewer
set a password:
  user: admin
  before: &user {Admin.AddUser: &named {name: "user{number}"}}
  call: {Admin.SetPassword: *named}
set roles:
  user: admin
  before: *user
  call: {Admin.SetRoles: {<<: *named, roles: [viewer]}}
disable a user:
  user: admin
  before: *user
  call: {Admin.SetDisabled: {<<: *named, disabled: true}}
set an expiry:
  user: admin
  before: *user
  call: {Admin.SetExpiry: {<<: *named, expires: "2100-01-01T00:00:00Z"}}
remove a user:
  user: admin
  before: *user
  call: {Admin.RemoveUser: *named}
create a token:
  user: admin
  call: &token {Admin.CreateToken: {user: viewer}}
  command: token create viewer
revoke it:
  user: admin
  before: *token
  call: {Admin.RevokeToken: {token_id: "{CreateToken.token_id}"}}
add a role:
  user: admin
  call: &role {Admin.AddRole: {role: {name: "role{number}"}}}
  after: &no_role {Admin.RemoveRole: {name: "role{number}"}}
remove a role:
  user: admin
  before: *role
  call: *no_role

add a collection:
  user: admin
  call: &collection {Collections.AddCollection: {path: "new {number}"}}
  command: collection add "new {number}"
  after: &no_collection {Collections.RemoveCollection: {path: "new {number}"}}
remove a collection:
  user: admin
  before: *collection
  call: *no_collection
rename a collection, dry run:
  user: admin
  call: {Collections.RenameCollection: {path: collection 1, new_path: collection 0/moved, dry_run: true}}
  command: collection rename "collection 1" "collection 0/moved" --dry-run
hold a video:
  user: admin
  call: &hold {Curation.HoldVideo: {video: "{shot.video_id}"}}
  command: hold {shot.video_id}
  after: &release {Curation.ReleaseVideo: {video: "{shot.video_id}"}}
release it:
  user: admin
  before: *hold
  call: *release

# These rules take away only export, so the later subjects stay open.
policy file, dry run:
  user: admin
  call: {Admin.ApplyPolicy: {content: "{policy.base64}", dry_run: true}}
  command: acl apply {policy.path} --dry-run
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
lift a rule, dry run:
  user: admin
  before: &named_rule {Admin.AddRule: {rule: {<<: *rule, name: "rule{number}"}}}
  call: {Admin.LiftRule: {rule_id: "rule{number}", end: "2100-01-01T00:00:00Z", dry_run: true}}
  after: &no_rule {Admin.RemoveRule: {rule_id: "rule{number}"}}
remove a rule:
  user: admin
  before: *named_rule
  call: *no_rule
  command: acl remove rule{number}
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
remove a pin:
  user: admin
  before: *add_pin
  call: {Curation.RemovePin: {pin_id: "{AddPin.pin_id}"}}
judge a review item:
  user: admin
  before: *items
  call:
    Review.JudgeReviewItem:
      video: "{ListReviewItems.items[0].video_id}"
      start: "{ListReviewItems.items[0].start}"
      end: "{ListReviewItems.items[0].end}"
review items after a pin:
  user: admin
  before: *add_pin
  call: *items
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
import details of 100 videos:
  user: admin
  call: {Metadata.ImportMetadata: {content: "{sheet.base64}"}}
  command: metadata import {sheet.path}
teach a concept from 6 pictures:
  user: admin
  once: true
  call: {Curation.TrainConcept: {concept: "{concept}", examples: {times: 6, each: "{picture.base64}"}}}
hierarchy dry run:
  user: admin
  once: true
  call: {Curation.ApplyHierarchy: {file: {content: "{hierarchy.base64}"}, dry_run: true}}
  command: concepts apply {hierarchy.path} --dry-run
  page:
    - open: admin/concepts
    - click: Edit as a file
    - fill: {hierarchy.yaml: "{hierarchy.text}"}
    - click: Show the effect
  shows: .dry-run
delete a video:
  user: admin
  once: true
  call: {Curation.DeleteVideo: {video: "{spare.video_id}"}}
change one's password:  # last, since it ends the page's session
  call: {Auth.ChangePassword: {old_password: "{password}", new_password: "{password}"}}
