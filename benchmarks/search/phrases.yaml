# Sentences for a speech synthesiser. What stands between the bars is searched for.
spoken:
  - The nurse checked | the patient's blood pressure | before the morning round.
  - After the storm, | the fishing boats returned | to the harbour one by one.
  - Today we will study | the law of large numbers | and two of its proofs.
  - The surgeon now clips | the cystic artery | and divides it with scissors.
  - Ministers met on Tuesday to discuss | the price of electricity | this winter.
  - Fold the egg whites | into the melted chocolate | as gently as you can.
  - In the second half, | the goalkeeper saved a penalty | and the crowd went wild.
  - Every spring these birds | cross the Sahara desert | without a single stop.
  - A database uses | a balanced search tree | to find a row quickly.
  - The archive holds | nine reels of silent film | that nobody has watched.
  - Please wash your hands and | put on sterile gloves | before you touch the tray.
  - Passengers for Edinburgh should | change trains at the next station | and cross the bridge.
  - The scan shows | a small kidney stone | on the left side.
  - Plants capture sunlight through | a process called photosynthesis | in their leaves.
  - The judge said that | the witness had been lying | from the very start.
  - Heavy snow has closed | the mountain road | until further notice.
  - We give the child | a dose of antibiotics | every eight hours.
  - The orchestra rehearsed | the slow movement twice | on the night before.
  - Our telescope has found | a distant spiral galaxy | behind the dust.
  - You must tighten | the rear brake cable | with a small wrench.
  - Historians still argue about | the fall of the Roman empire | and its causes.
  - The bank has decided to | raise interest rates | for the third time.
  - With the camera in place we | inflate the abdomen | and look around.
  - The volunteers planted | a row of apple trees | beside the school.
  - This function returns | an empty list | when nothing is found.
  - The volcano threw | clouds of burning ash | over three villages.
  - Her first novel won | a major literary prize | and sold very well.
  - Listen carefully for | an irregular heartbeat | while the patient sits up.
  - The engineers tested | the new suspension bridge | with forty lorries.
  - At the end of the lesson, | hand in your homework | and stack the chairs.

# Model-labelled, from the pictures alone: three phrases on every fourth slide, in name order.
shown:
  006.jpg: [really encode symbolic concepts, Shanghai Jiao Tong University, Mingjie Li]
  010.jpg: [discrimination power of concepts, saliently activated, in most cases]
  014.jpg: [accumulative poisoning discovery, Hong Kong Baptist University, Alibaba Group]
  021.jpg: [experiment settings, keypoint similarity metric, predefined constant that controls]
  025.jpg: [unique characteristics are not shared, to finetune the models, posture characteristics]
  029.jpg: [following taxonomic rank, different animal pose datasets, black bear]
  042.jpg: [abstract lane markings, three distinct sim-to-real datasets, two target domains]
  046.jpg: [maximum accuracy gain, wrongly detected and missing lanes, supervised baselines]
  050.jpg: [dataset construction, list of symptoms as keywords, data security policy]
  054.jpg: [optimizing relevance maps, classified as a golf ball, Tel Aviv University]
  058.jpg: [binding affinity prediction, empirical scoring functions, functional blocks]
  062.jpg: [real world data, identifiability between misinformation, average sum of distances]
