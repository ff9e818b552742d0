# Input just past each limit that the manual states. "{number:x>9}" is a text of 9 characters.
"limit: a request of 32 MiB":
  user: admin
  call: {Admin.ApplyPolicy: {content: {lines: "{number:33554433}"}}}
  refusal: "33554432"
"limit: a form of 2 MiB":
  get: /media/basket.csv
  form: {basket: "{number:x>2097153}"}
  refusal: "2,097,152"
"limit: headers of 64 KiB":
  get: /session?{number:x>65537}
  refusal: exceeds the maximum
"limit: an upload of 200 GiB":
  user: admin
  call: {Jobs.StartUpload: {name: a.mp4, size: 214748364801}}
  refusal: "214,748,364,800"
"limit: its 32 subtitle files":
  user: admin
  call: {Jobs.StartUpload: {name: a.mp4, size: 1, subtitles: {times: 33, each: {name: "{number}.srt"}}}}
  refusal: 32 subtitle files
"limit: their 8 MiB":
  user: admin
  call: {Jobs.StartUpload: {name: a.mp4, size: 1, subtitles: [{name: a.srt, content: {lines: "{number:8388609}"}}]}}
  refusal: 8 MiB
"limit: subtitles of 16 MiB":
  user: admin
  call: {Words.AddSubtitles: {video: "{real.video_id}", name: a.srt, content: {lines: "{number:16777217}"}}}
  refusal: 16 MiB
"limit: a picture of 64 million pixels":
  call: {Library.Search: {image: "{huge_picture.base64}"}}
  refusal: "64,000,000"
"limit: a frame of 8192 by 4352":
  call: {Library.Search: {clip: "{wide_clip.base64}"}}
  refusal: 35,651,584 pixels
"limit: a text of 1,000 characters":
  call: {Library.Search: {text: "{number:x>1001}"}}
  refusal: 1000 characters
"limit: 16 examples":
  call: {Library.Search: {images: {times: 17, each: {lines: "{number}"}}}}
  refusal: 16 examples
"limit: 100 marks":
  call: {Library.Search: {text: a, right: {times: 101, each: "{shot.shot_id}"}}}
  refusal: 100 shots
"limit: 4 steps":
  call:
    Library.Search:
      text: a
      then: {search: {text: b, then: {search: {text: c, then: {search: {text: d, then: {search: {text: e}}}}}}}}
  refusal: 4 steps
"limit: 32 concepts":
  call: {Library.Search: {concept: "face or face or face or face or face or face or face or face or face or face or face
    or face or face or face or face or face or face or face or face or face or face or face or face or face or face or face or face
    or face or face or face or face or face or face"}}
  refusal: 32 concepts
"limit: concepts nested 16 deep":
  call: {Library.Search: {concept: (((((((((((((((((face)))))))))))))))))}}
  refusal: 16 deep
"limit: 1,000 hits":
  call: {Library.Search: {text: a, k: 1001}}
  refusal: 1 to 1000
"limit: a batch of 100":
  call: {Library.SearchBatch: {searches: {times: 101, each: {text: a}}}}
  refusal: 100 searches
"limit: 1,000 shots by id":
  call: {Library.GetShots: {shot_ids: {times: 1001, each: "{shot.shot_id}"}}}
  refusal: 1,000 shots
"limit: an export of 5,000 shots":
  call: {Library.Export: {basket: {picks: {times: 5001, each: {shot_id: "{shot.shot_id}"}}}, format: mp4}}
  refusal: 5,000 shots
"limit: a list of 100,000 shots":
  call: {Library.Export: {basket: {picks: {times: 100001, each: {shot_id: "{shot.shot_id}"}}}, format: csv}}
  refusal: 100,000 shots
"limit: 5,000 roles":
  user: admin
  call: {Admin.ApplyPolicy: {content: {lines: ["roles:", {times: 5001, each: "  - r{number}"}]}}}
  refusal: 5,000 roles
"limit: 10,000 rules":
  user: admin
  call:
    Admin.ApplyPolicy:
      content: {lines: ["roles: [a]", "rules:", {times: 10001, each: "  - {{allow: all, roles: [a], name: r{number}}}"}]}
  refusal: 10,000 rules
"limit: a policy of 2 MiB":
  user: admin
  call: {Admin.ApplyPolicy: {content: {lines: "{number:2097153}"}}}
  refusal: 2 MiB
"limit: 2,000 concepts":
  user: admin
  call: {Curation.ApplyHierarchy: {file: {content: {lines: ["concepts:", {times: 2001, each: "  c{number}: a thing"}]}}}}
  refusal: 2000 concepts
"limit: 32 descriptions":
  user: admin
  call:
    Curation.ApplyHierarchy:
      file: {content: {lines: ["concepts:", "  a:", "    descriptions:", {times: 33, each: "    - thing {number}"}]}}
  refusal: limit is 32
"limit: a password of 256 characters":
  user: admin
  call: {Admin.AddUser: {name: a, password: "{number:x>257}"}}
  refusal: 256 characters
"limit: 500 clips":
  call: {Playlists.CreatePlaylist: {title: a, clips: {times: 501, each: {clip: {video: "{real.video_id}"}}}}}
  refusal: 500 clips
"limit: a title of 200 characters":
  call: {Playlists.CreatePlaylist: {title: "{number:x>201}"}}
  refusal: 200 characters
"limit: a link of 366 days":
  call: {Links.CreateLink: {clip: {video: "{real.video_id}"}, expires: "2100-01-01T00:00:00Z"}}
  refusal: 366 days
"limit: 5,000 edits":
  user: admin
  call: {Editor.EditLines: {video: "{spoken}", track: speech, edits: {times: 5001, each: {after: {end: 1, text: a}}}}}
  refusal: 5,000 edits
"limit: a term of 100 characters":
  user: admin
  call: {Editor.ReplaceTerm: {term: "{number:x>101}", replacement: a}}
  refusal: 100 characters
"limit: a chapter's title of 120":
  user: admin
  call: {Editor.EditChapter: {video: "{spoken}", after: {start: 0.7, title: "{number:x>121}"}}}
  refusal: 120 characters
"limit: a glossary of 10,000 terms":
  user: admin
  call: {Speech.SetGlossary: {terms: {times: 10001, each: "term {number}"}}}
  refusal: 10,000 terms
"limit: a clip of 30 MiB":
  command: search --clip {long_file.path}
  refusal: 30 MiB
"limit: a note of 1,000 characters":
  call: {Playlists.CreatePlaylist: {title: a, clips: [{clip: {video: "{real.video_id}"}, note: "{number:x>1001}"}]}}
  refusal: 1,000 characters
